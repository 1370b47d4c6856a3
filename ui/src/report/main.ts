/** The report: a page of its own, whose data is within it. */
import { createApp } from 'vue'
import { i18n } from '@/i18n'
import '@/styles.css'
import ReportPage from './ReportPage.vue'

const report = JSON.parse(document.getElementById('data')!.textContent)
const isDark = matchMedia('(prefers-color-scheme: dark)').matches
document.documentElement.classList.toggle('dark', isDark)
if (navigator.language.startsWith('zh')) {
  i18n.global.locale.value = 'zh'
  document.documentElement.lang = 'zh-CN'
}
createApp(ReportPage, { report, isDark }).use(i18n).mount('#report')
