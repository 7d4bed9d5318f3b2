// Runs one JavaScript twin in a fresh process, and prints its value and its own time.
const { main } = await import(`./workloads/${process.argv[2]}.mjs`);
const start = performance.now();
const value = String(main());
console.log(JSON.stringify({ value, duration_ms: performance.now() - start }));
