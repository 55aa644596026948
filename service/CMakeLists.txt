add_library(protocols STATIC
  host/timers.c
  pipe/explain.c pipe/protocol.c pipe/status.c pipe/verbs.c
  smtp/admission.c smtp/gate.c smtp/gate_backend.c smtp/gate_client.c smtp/milter.c smtp/syntax.c
  smtp/wire.c)
target_link_libraries(protocols PUBLIC monitor)

if(WIN32)
  add_library(host STATIC
    host/console.c host/early.c host/engine.c host/loop.c host/notices.c host/override.c
    host/probe.c host/recorder.c host/sampler.c host/scm.c host/settings.c host/store.c
    host/worker.c
    pipe/access.c pipe/server.c
    smtp/listeners.c smtp/peer.c smtp/session.c smtp/sockets.c)
  target_link_libraries(host PUBLIC protocols probes event_writer ws2_32 mswsock)

  add_executable(backpressure host/main.c)
  target_link_libraries(backpressure PRIVATE host)
  describe_binary(backpressure "BackPressure service")

  add_executable(bpctl
    bpctl/ask.c bpctl/check.c bpctl/config.c bpctl/explain.c bpctl/history.c bpctl/main.c
    bpctl/metrics.c bpctl/output.c bpctl/requests.c bpctl/simulate.c bpctl/status.c
    bpctl/trace_file.c)
  target_link_libraries(bpctl PRIVATE monitor config_win32 secur32)
  describe_binary(bpctl "BackPressure client")
endif()
