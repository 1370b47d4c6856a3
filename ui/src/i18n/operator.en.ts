export const operatorEn = {
  rules: {},
}
