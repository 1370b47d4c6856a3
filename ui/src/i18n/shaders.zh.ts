export const shadersZh = {
  "laneUses": {
    "active": "活跃",
    "control_flow": "控制流",
    "early_exit": "提前退出",
    "idle": "空闲",
    "indirect_call": "间接调用",
    "unfilled": "子组未填满"
  },
  "rules": {
    "divergent-branch": "分支发散",
    "divergent-calls": "调用发散",
    "divergent-loop": "循环发散",
    "ray-compaction": "光线稀疏",
    "unfilled-subgroups": "子组未填满"
  },
  "shaderColumns": {
    "active": "光线数",
    "baseline_efficiency": "对照",
    "baseline_idle_lanes": "对照",
    "call": "调用",
    "count": "次数",
    "exits_per_entry": "每次进入的退出数",
    "frame": "帧",
    "idle_lanes": "空闲通道",
    "instructions": "指令数",
    "invocations": "调用线程数",
    "label": "基本块",
    "line": "行",
    "name": "着色器",
    "occupied": "占用通道",
    "opcode": "操作码",
    "path": "路径",
    "pipeline": "管线",
    "required": "所需通道",
    "runs": "运行次数",
    "saved": "节省",
    "simt_efficiency": "SIMT 效率",
    "site": "调用点",
    "stage": "阶段",
    "subgroups": "子组数",
    "window": "重新打包的子组数"
  },
  "shaderPanels": {
    "blocks": "基本块",
    "calls": "调用",
    "code": "代码",
    "maps": "热力图",
    "opcodes": "操作码",
    "rays": "光线"
  },
  "shaderPlanes": {
    "executions": "执行次数",
    "instructions": "指令数",
    "subgroups": "子组数"
  },
  "shaderTables": {
    "blocks": "基本块",
    "calls": "分派、绘制与光追调用",
    "compaction": "重新打包线程的收益",
    "opcodes": "操作码",
    "paths": "经过各调用点的路径"
  },
  "shaders": {
    "baseline": "对照",
    "capture": "捕获",
    "causes": "通道",
    "cell": "每格合计 {0} × {1}",
    "disassembly": "反汇编",
    "efficiency": "效率",
    "extent": "调用：{0} · 帧：{1}",
    "findings": "发现",
    "lanes": "{0} 个通道",
    "leavesIdle": "导致 {0} 个通道空闲",
    "map": "管线 {0} · {1} × {2}",
    "noShader": "没有统计到任何着色器",
    "noSource": "此着色器不含源码。编译时加上调试信息（glslang -g）即可查看。",
    "none": "没有文件夹包含 Vulkan 着色器的捕获。可以这样生成：",
    "outside": "{0} 个落在图外",
    "panel": "视图",
    "plane": "热力图的统计量",
    "ranked": "着色器（按浪费的通道排序）",
    "running": "仍在运行",
    "software": "软件驱动",
    "softwareHelp": "执行次数与设备无关。GPU 的子组更宽，组成方式也不同，因此效率会有差异。",
    "status": "退出状态 {0}"
  }
}
