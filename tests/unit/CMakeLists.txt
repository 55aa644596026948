# Free of cmocka, so that fuzzers and evaluation programs can link it too.
add_library(test_support STATIC rig.c support.c)
target_link_libraries(test_support PUBLIC monitor_queue monitor_engine monitor_space service_alerts service_pipe service_smtp service_http service_setup service_mailer)

# Not find_package: what cmocka's package defines differs between its releases.
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LINK_LIBRARY cmocka REQUIRED)
cmake_path(GET CMOCKA_LINK_LIBRARY PARENT_PATH cmocka_folder)

add_library(test_checks STATIC check.c spool.c traffic.c)
target_include_directories(test_checks SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_checks PUBLIC test_support ${CMOCKA_LINK_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
if(WIN32)
  file(GLOB windows_sources CONFIGURE_DEPENDS win_*.c)
  find_file(CMOCKA_DLL cmocka.dll HINTS ${cmocka_folder}/../bin NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  configure_file(${CMOCKA_DLL} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cmocka.dll COPYONLY)
  # cmocka.dll imports GCC's runtime.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libgcc_s_seh-1.dll
                  OUTPUT_VARIABLE gcc_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS "${gcc_runtime}")
    file(COPY ${gcc_runtime} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endif()
endif()

set(group unit)
set(runner "")
if(WIN32 AND NOT CMAKE_HOST_WIN32)
  set(group wine)
  set(in_prefix ${CMAKE_COMMAND} -E env WINEPREFIX=${PROJECT_SOURCE_DIR}/build/wine WINEDEBUG=-all)
  set(runner ${in_prefix} wine)
  # Wine's server would end between two tests, and reset the connection of one that starts just then.
  # Its programs must not keep CTest's pipes open.
  set(server /usr/lib/wine/wineserver)
  add_test(NAME wine.server_start COMMAND ${in_prefix} sh -c
           "exec >wineserver.log 2>&1 </dev/null; ${server} -k; ${server} -w; ${server} -p && wine wineboot")
  add_test(NAME wine.server_stop COMMAND ${in_prefix} sh -c "${server} -k && ${server} -w")
  set_tests_properties(wine.server_start PROPERTIES FIXTURES_SETUP wine TIMEOUT 120)
  set_tests_properties(wine.server_stop PROPERTIES FIXTURES_CLEANUP wine TIMEOUT 120)
endif()

add_custom_target(unit_tests)
foreach(source IN LISTS sources windows_sources)
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "^(test|win)_" "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_checks)
  if(source IN_LIST windows_sources)
    target_link_libraries(${target} PRIVATE service_host service_clean)
  endif()
  add_dependencies(unit_tests ${target})
  add_test(NAME ${group}.${name} COMMAND ${runner} $<TARGET_FILE:${target}>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${group}.${name} PROPERTIES TIMEOUT 120 FIXTURES_REQUIRED ${group})
endforeach()

# Weeks of mail, under the sanitizers.
set_tests_properties(${group}.stayers ${group}.followed ${group}.origins ${group}.trial
                     PROPERTIES TIMEOUT 600)

target_link_options(test_allocation PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

if(NOT WIN32)
  add_subdirectory(threads)
endif()
