import { createPinia } from 'pinia'
import { createApp } from 'vue'
import App from './App.vue'
import { i18n } from './i18n'
import { router } from './router'
import './styles.css'

const app = createApp(App).use(createPinia()).use(router).use(i18n)
// The stores read the address when they are created.
void router.isReady().then(() => app.mount('#app'))
