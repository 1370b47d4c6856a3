export const shadersEn = {
  "laneUses": {
    "active": "Active",
    "control_flow": "Control flow",
    "early_exit": "Early exit",
    "idle": "Idle",
    "indirect_call": "Indirect call",
    "unfilled": "Unfilled subgroup"
  },
  "rules": {
    "divergent-branch": "Divergent branch",
    "divergent-calls": "Divergent calls",
    "divergent-loop": "Divergent loop",
    "ray-compaction": "Sparse rays",
    "unfilled-subgroups": "Unfilled subgroups"
  },
  "shaderColumns": {
    "active": "Rays",
    "baseline_efficiency": "Beside",
    "baseline_idle_lanes": "Beside",
    "call": "Call",
    "count": "Count",
    "exits_per_entry": "Exits per entry",
    "frame": "Frame",
    "idle_lanes": "Idle lanes",
    "instructions": "Instructions",
    "invocations": "Invocations",
    "label": "Block",
    "line": "Line",
    "name": "Shader",
    "occupied": "Lanes taken",
    "opcode": "Opcode",
    "path": "Path",
    "pipeline": "Pipeline",
    "required": "Lanes needed",
    "runs": "Runs",
    "saved": "Saved",
    "simt_efficiency": "SIMT efficiency",
    "site": "Call site",
    "stage": "Stage",
    "subgroups": "Subgroups",
    "window": "Subgroups repacked"
  },
  "shaderPanels": {
    "blocks": "Blocks",
    "calls": "Calls",
    "code": "Code",
    "maps": "Heat maps",
    "opcodes": "Opcodes",
    "rays": "Rays"
  },
  "shaderPlanes": {
    "executions": "Executions",
    "instructions": "Instructions",
    "subgroups": "Subgroups"
  },
  "shaderTables": {
    "blocks": "Blocks",
    "calls": "Dispatches, draws and traces",
    "compaction": "What repacking the threads would gain",
    "opcodes": "Opcodes",
    "paths": "Paths through the call sites"
  },
  "shaders": {
    "baseline": "Beside",
    "capture": "Capture",
    "causes": "Lanes",
    "cell": "A cell sums {0} × {1}",
    "disassembly": "Disassembly",
    "efficiency": "Efficiency",
    "extent": "Calls: {0} · Frames: {1}",
    "findings": "Findings",
    "lanes": "{0} lanes",
    "leavesIdle": "leaves {0} lanes idle",
    "map": "Pipeline {0} · {1} × {2}",
    "noShader": "No shader was counted",
    "noSource": "It has no source. Compile it with debug information (glslang -g) to see that.",
    "none": "No folder holds a capture of Vulkan shaders. This makes one:",
    "outside": "{0} outside the map",
    "panel": "View",
    "plane": "What the map counts",
    "ranked": "Shaders, by the lanes that they waste",
    "running": "Still running",
    "software": "Software driver",
    "softwareHelp": "Counts hold on any device. A GPU has wider subgroups and forms them in another way, so its efficiency differs.",
    "status": "Exit status {0}"
  }
}
