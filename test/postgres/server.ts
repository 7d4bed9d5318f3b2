import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";

export const PASSWORD = "made-up:p@ss";

/** Starts a real server on a free loopback port, with its data in a temporary folder. */
export async function startPostgres() {
  const programs = programsFolder();
  const folder = mkdtempSync(join(tmpdir(), "boruna-postgres-"));
  // The server refuses to run as the superuser.
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const owner = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const run = (program, ...args) =>
    execFileSync(join(programs, program), ["-D", "data", ...args], { cwd: folder, ...owner });

  const port = await freePort();
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  run(
    "initdb",
    "-U",
    "ada",
    "--pwfile=password",
    "--auth=scram-sha-256",
    "--no-sync",
    "--no-locale",
    "--encoding=UTF8",
  );
  const settings = `-p ${port} -h 127.0.0.1 -F -c unix_socket_directories= -c timezone=UTC`;
  run("pg_ctl", "--wait", "--log=log", "-o", settings, "start");
  return {
    port,
    url: `postgres://ada:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`,
    stop() {
      run("pg_ctl", "--wait", "--mode=immediate", "stop");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function programsFolder() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const folder = process.env.BORUNA_POSTGRES ?? versions.findLast((each) => existsSync(join(each, "initdb")));
  if (!folder) throw new Error("Install PostgreSQL, or set BORUNA_POSTGRES to the folder that holds `initdb`.");
  return folder;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
