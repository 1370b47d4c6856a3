export const navigationZh = {
  operatorLinks: {
    debug: '张量与源码',
    graph: '对应节点',
    profile: '耗时',
  },
  typeLinks: { debug: '同类型的调用', graph: '同类型的节点', profile: '同类型算子的耗时' },
  palette: {
    details: '发现与详情',
    hint: '视图、训练、标签或算子',
    nearest: '最近的是第 {0} 步',
    open: '跳转到视图、训练、标签或算子（Ctrl+K）',
    title: '跳转到',
  },
  paletteGroups: {
    files: '计算图、性能数据与转储',
    operators: '算子',
    runs: '训练',
    tags: '所选训练的标签',
    views: '视图',
  },
}
