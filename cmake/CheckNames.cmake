# Fails if two headers define a type of one name in one namespace. The linker would silently take
# the inline members of one for those of the other.
# Usage: cmake -DROOT=<source tree> -P CheckNames.cmake
cmake_minimum_required(VERSION 3.25)

file(GLOB lists RELATIVE ${ROOT} ${ROOT}/*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/${folder}/*.h)
  foreach(header IN LISTS headers)
    file(STRINGS ${ROOT}/${header} lines REGEX "^(namespace weir|(class|struct|enum class) .*{$)")
    foreach(line IN LISTS lines)
      if(line MATCHES "^namespace (weir[a-z_:]*)")
        set(space ${CMAKE_MATCH_1})
      elseif(line MATCHES "^(class|struct|enum class) ([A-Za-z0-9_:]+) ")
        string(MAKE_C_IDENTIFIER "home_${space}_${CMAKE_MATCH_2}" home)
        if(DEFINED ${home} AND NOT ${home} STREQUAL header)
          message(SEND_ERROR "${${home}} and ${header} both define ${space}::${CMAKE_MATCH_2}")
        endif()
        set(${home} ${header})
      endif()
    endforeach()
  endforeach()
endforeach()
