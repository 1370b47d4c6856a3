export const gradientEn = {
  rules: {},
}
