add_library(monitor STATIC
  approach.c chart.c decide.c forecast.c history.c ledger.c policy.c relief.c reports.c resource.c
  snapshot.c thresholds.c trace_read.c trace_write.c)
target_link_libraries(monitor PUBLIC config m)

if(WIN32)
  add_library(probes STATIC probes/counts.c probes/disk.c probes/memory.c)
  target_link_libraries(probes PUBLIC monitor config_win32 PRIVATE ntdll pdh)
endif()
