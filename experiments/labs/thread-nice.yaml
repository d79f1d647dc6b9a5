# Nice belongs to a thread. Look for every thread niced when it is set at launch, and only one when the running
# process sets it.
name: thread-nice
lab:
  kind: thread-nice
  set: [at-launch, in-process]
repetitions: 1
