<script setup lang="ts">
import { Check, Copy } from '@lucide/vue'
import { useClipboard } from '@vueuse/core'
import IconButton from './IconButton.vue'

defineProps<{ code: string }>()
const { copy, copied } = useClipboard({ legacy: true })
</script>

<template>
  <div class="code framed">
    <pre class="grow" tabindex="0">{{ code }}</pre>
    <IconButton :icon="copied ? Check : Copy" :label="$t('common.copy')" @click="copy(code)" />
  </div>
</template>

<style scoped>
.code {
  display: flex;
  padding: 6px 6px 6px 14px;
}
pre {
  padding: 5px 0;
  overflow-x: auto;
}
</style>
