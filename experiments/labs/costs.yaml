# The price list of this machine. Look for the steps of about ten from a function call to a clock read, a system
# call and a thread switch, and for whether the runtime allows io_uring.
name: costs
lab:
  kind: costs
repetitions: 3
