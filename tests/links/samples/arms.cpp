struct Pipe { int flush(); };
//> type Pipe, method Pipe::flush
struct Port { int flush(); };
//> type Port, method Port::flush
#define FAST 1
//> macro FAST
#if FAST
//> macro FAST
int drain(Pipe pipe) { return pipe.flush(); }
//> function drain, type Pipe, local pipe, local pipe, method Pipe::flush
#elif defined(SLOW)
//> UNRESOLVED SLOW
int trickle(Port port) { return port.flush(); }
//> function trickle, type Port, local port, local port, method Port::flush
#endif
int both(Pipe pipe, Port port) {
//> function both, type Pipe, local pipe, type Port, local port
#ifdef FAST
//> macro FAST
  if (pipe.flush()) {
  //> local pipe, method Pipe::flush
#else
  if (port.flush()) {
  //> local port, method Port::flush
#endif
    return drain(pipe);
    //> function drain, local pipe
  }
#if 0
  port.flush();
  //> local port, method Port::flush
#endif
  return 0;
}
