# One libFuzzer program holds every target. tests/fuzz/run builds and runs it.
if(LOCKTRACE_TESTS OR LOCKTRACE_SANITIZE MATCHES fuzzer-no-link)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
  add_library(fuzz_targets OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_targets PUBLIC core)
endif()
if(LOCKTRACE_SANITIZE MATCHES fuzzer-no-link)
  # Older clangs report NULL + 0, which is where an empty array ends. UBSAN_OPTIONS says whether a report ends the run.
  target_compile_options(core PUBLIC -fno-sanitize=pointer-overflow -fsanitize-recover=undefined -gline-tables-only)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
