import type { diffEn } from './diff.en'

export const diffZh: typeof diffEn = {
  rules: {},
}
