import type { operatorEn } from './operator.en'

export const operatorZh: typeof operatorEn = {
  rules: {},
}
