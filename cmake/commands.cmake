# The commands, in the order of the help, as the macro COMMANDS(X) that src/cli/command.h expands.
set(rows "")
foreach(name check ingest query stats replay explain report export format grade simulate generate)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/cli/${name}.c)
    string(APPEND rows " X(${name})")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/command_list.h CONTENT "#define COMMANDS(X)${rows}\n")
target_include_directories(core PUBLIC ${PROJECT_BINARY_DIR}/generated)
