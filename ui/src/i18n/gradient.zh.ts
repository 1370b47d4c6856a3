import type { gradientEn } from './gradient.en'

export const gradientZh: typeof gradientEn = {
  rules: {},
}
