import { defineStore } from 'pinia'
import { ref, shallowRef } from 'vue'
import { i18n } from '@/i18n'

/** Why a change or a download failed, in words for the user. */
export const failureText = (failure: unknown) =>
  failure instanceof TypeError ? i18n.global.t('notices.offline') : (failure as Error).message

/** Messages about what the user did. They show at the foot of the window until they are closed. */
export const useNotices = defineStore('notices', () => {
  const messages = ref<string[]>([])
  /** The page and each open dialog can show them. The last one does, since it covers the others. */
  const areas = shallowRef<symbol[]>([])

  function close(message: string) {
    messages.value = messages.value.filter((other) => other !== message)
  }

  function show(message: string) {
    close(message)
    messages.value.push(message)
  }

  /** Shows why an action failed, if it does. Gives whether it succeeded. */
  async function attempt(action: () => unknown) {
    try {
      await action()
      close(i18n.global.t('notices.offline'))
      return true
    } catch (failure) {
      show(failureText(failure))
      return false
    }
  }

  return { messages, areas, show, close, attempt }
})
