import type { accuracyEn } from './accuracy.en'

export const accuracyZh: typeof accuracyEn = {
  accuracyViews: {
    divergence: '首个差异',
    operators: '算子',
    gradients: '梯度',
    diff: '曲线与配置',
  },
  rules: {},
}
