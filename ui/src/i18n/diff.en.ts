export const diffEn = {
  rules: {},
}
