// The folders, processes and servers that the rig makes last until the test file ends, or else the program.
const tasks = new Set();

/** Returns a function that runs the task early. A task runs once, and is synchronous so that it can run at exit. */
export function onCleanUp(task) {
  const run = () => {
    if (tasks.delete(run)) task();
  };
  tasks.add(run);
  return run;
}

export function cleanUp() {
  for (const run of [...tasks].reverse()) run();
}

process.on("exit", cleanUp);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.once(signal, () => {
    cleanUp();
    process.kill(process.pid, signal);
  });
}
