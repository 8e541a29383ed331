# Fails if a folder includes one that is not on a row above its own.
# Usage: cmake -DROOT=<source tree> -P CheckLayers.cmake
cmake_minimum_required(VERSION 3.25)

set(rows core storage "ingest,egress" stems eddy queries flux engine server)

set(above "")
foreach(row IN LISTS rows)
  string(REPLACE "," ";" folders ${row})
  foreach(folder IN LISTS folders)
    set(allowed ${above} ${folder})
    if(folder STREQUAL flux)
      list(REMOVE_ITEM allowed queries)  # FLuX knows no SQL.
    endif()
    file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.h ${ROOT}/${folder}/*.cc)
    foreach(file IN LISTS files)
      file(STRINGS ${ROOT}/${file} includes REGEX "^#include \"")
      foreach(include IN LISTS includes)
        string(REGEX REPLACE "^#include \"([^/\"]*).*" "\\1" included "${include}")
        if(NOT included IN_LIST allowed)
          message(SEND_ERROR "${file} may not include ${included}")
        endif()
      endforeach()
    endforeach()
  endforeach()
  list(APPEND above ${folders})
endforeach()
