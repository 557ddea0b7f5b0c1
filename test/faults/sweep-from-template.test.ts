// Each fault at each request of the life of a VM from a template, with that template's own.
import assert from "node:assert/strict";
import { test } from "vitest";
import { COPY, namedPair } from "../from-template/parts.ts";
import { type Recovery, sweepRecovery } from "./recovery.ts";

const EDITED = { machine_type: "e2-medium", tags: ["new"] };

const CHANGES = {
  "create a VM from a template": { from: {}, to: namedPair(EDITED), calls: "insert insert" },
  "follow a new template": {
    from: namedPair({ tags: ["old"] }),
    to: namedPair(EDITED),
    calls: "delete insert setTags stop setMachineType start",
  },
};

const expecting: Recovery["expecting"] = ({ direct, emulator, paths }) => {
  const born = direct.state(COPY)?.instance_id;
  return () => {
    const left = emulator.list(`${paths.zone}/instances`);
    assert.deepEqual(
      left.map(({ id, status, machineType, tags }) => [id, status, machineType.replace(/.*\//, ""), tags.items]),
      [[born ?? direct.state(COPY).instance_id, "RUNNING", "e2-medium", ["new"]]],
      "the VM is lost, doubled, or not as its template says",
    );
  };
};

// The VM's own sweep has its reads. Without the journal, an interrupted create takes an import.
const tries = ({ elsewhere, call }) => !elsewhere && (call.mutating || call.id.includes("instanceTemplates"));

test.for(Object.entries(CHANGES))("%s", ([title, change]) => sweepRecovery(title, { ...change, tries, expecting }));
