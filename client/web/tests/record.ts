// node record.js FOLDER: records a match of each example game there.

import { join } from "node:path";
import { MATCHES } from "./matches.js";
import { must } from "./server.js";

const folder = must(process.argv[2]);
for (const [name, play] of Object.entries(MATCHES)) await play(["--record", join(folder, `${name}.arb`)]);
