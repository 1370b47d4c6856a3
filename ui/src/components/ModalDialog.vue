<script setup lang="ts">
/** Open for as long as it is mounted. A `sheet` is at the side and a `palette` at the top. Others fill the window. */
import { X } from '@lucide/vue'
import { DialogContent, DialogOverlay, DialogPortal, DialogRoot, DialogTitle } from 'reka-ui'
import IconButton from './IconButton.vue'
import NoticeArea from './NoticeArea.vue'

const props = defineProps<{
  title: string
  sheet?: boolean
  palette?: boolean
  /** Then a click beside it does not close it. */
  hasUnsavedInput?: boolean
}>()
const emit = defineEmits<{ close: [] }>()

/** Not its first button, which would then look chosen. */
function focusDialog(event: Event) {
  event.preventDefault()
  const dialog = event.target as HTMLElement
  ;(dialog.querySelector<HTMLElement>('[autofocus]') ?? dialog).focus()
}

function onClickBeside(event: Event) {
  if (props.hasUnsavedInput) event.preventDefault()
}
</script>

<template>
  <DialogRoot open @update:open="emit('close')">
    <DialogPortal>
      <DialogOverlay class="dialog-overlay" />
      <DialogContent
        class="dialog floating"
        :class="{ sheet, palette }"
        :aria-describedby="undefined"
        @open-auto-focus="focusDialog"
        @pointer-down-outside="onClickBeside"
      >
        <header v-show="sheet" class="row">
          <DialogTitle class="grow">{{ title }}</DialogTitle>
          <IconButton :icon="X" :label="$t('common.close')" @click="emit('close')" />
        </header>
        <slot />
        <!-- Nothing outside a dialog can be clicked or focused. -->
        <NoticeArea v-if="!palette" />
      </DialogContent>
    </DialogPortal>
  </DialogRoot>
</template>

<style>
.dialog-overlay {
  position: fixed;
  z-index: 20;
  inset: 0;
  background: rgb(10 14 22 / 45%);
}
.dialog.floating {
  position: fixed;
  z-index: 21;
  inset: 16px;
  display: flex;
  flex-direction: column;
  outline: 0;
}
.dialog > .card {
  flex: 1;
  border: 0;
}
.dialog.sheet {
  --sheet-width: min(520px, 92vw);
  left: auto;
  gap: 18px;
  width: var(--sheet-width);
  padding: 16px 20px;
  overflow: auto;
  overflow-wrap: anywhere;
}
.dialog.palette {
  inset: 12vh auto auto 50%;
  width: min(640px, 92vw);
  max-height: 72vh;
  translate: -50%;
}
.dialog.sheet > header {
  font-size: 16px;
}
</style>
