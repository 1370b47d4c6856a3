export const navigationEn = {
  operatorLinks: {
    debug: 'Its tensors and source',
    graph: 'Its node',
    profile: 'Its time',
  },
  typeLinks: {
    debug: 'Calls of its type',
    graph: 'Nodes of its type',
    profile: 'Time of its type',
  },
  palette: {
    details: 'Findings and details',
    hint: 'A view, a run, a tag or an operator',
    nearest: 'the nearest step is {0}',
    open: 'Go to a view, run, tag or operator (Ctrl+K)',
    title: 'Go to',
  },
  paletteGroups: {
    files: 'Graphs, profiles and dumps',
    operators: 'Operators',
    runs: 'Runs',
    tags: 'Tags of the selected runs',
    views: 'Views',
  },
}
