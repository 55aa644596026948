if(NOT WIN32)
  add_executable(evaluate_forecast forecast.c)
  target_link_libraries(evaluate_forecast PRIVATE test_support)
endif()
