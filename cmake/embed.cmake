# Compiles files into the binary as the table that src/base/embedded.h declares.
if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "#include \"base/embedded.h\"\n")
  set(index 0)
  foreach(path IN LISTS FILES)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
    string(APPEND rows "{\"${path}\", (const char *)file${index}, sizeof file${index} - 1},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE ${OUTPUT} "${arrays}const EmbeddedFile embedded_files[] = {\n${rows}{0}};\n")
endif()

function(embed_files output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Embedding schemas and page sources" VERBATIM)
endfunction()
