export const accuracyEn = {
  accuracyViews: {
    divergence: 'Divergence',
    operators: 'Operators',
    gradients: 'Gradients',
    diff: 'Curves and settings',
  },
  rules: {},
}
