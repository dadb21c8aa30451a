# Run at each build: writes OUTPUT, which names the commit that the sources in SOURCE are at.
execute_process(COMMAND git -C ${SOURCE} rev-parse --short=12 HEAD OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git -C ${SOURCE} status --porcelain -- *.cpp *.hpp *.cu data OUTPUT_VARIABLE changes ERROR_QUIET)
if(NOT commit OR NOT EXISTS ${SOURCE}/.git)
  set(commit unknown)
elseif(changes)
  string(APPEND commit -modified)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "studies/harness/commit.hpp"
const char* fewread::studies::commit() { return "@commit@"; }
]] @ONLY)
