<script setup lang="ts">
/** A box beside the pointer that stays inside the window. */
import { useElementSize, useWindowSize } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'

const props = defineProps<{ at: { clientX: number; clientY: number } }>()

const GAP = 18
const box = useElementSize(useTemplateRef<HTMLElement>('tooltip'), undefined, { box: 'border-box' })
const viewport = useWindowSize()

const place = computed(() => {
  const { clientX, clientY } = props.at
  const fitsRight = clientX + GAP + box.width.value < viewport.width.value
  const left = fitsRight ? clientX + GAP : Math.max(clientX - GAP - box.width.value, 4)
  const top = Math.max(Math.min(clientY + GAP, viewport.height.value - box.height.value - 4), 4)
  return { transform: `translate(${Math.round(left)}px, ${Math.round(top)}px)` }
})
</script>

<template>
  <Teleport to="body">
    <div ref="tooltip" class="tooltip floating" role="tooltip" :style="place"><slot /></div>
  </Teleport>
</template>

<style scoped>
.tooltip {
  position: fixed;
  z-index: 40;
  top: 0;
  left: 0;
  padding: 6px 10px;
  font-size: 12px;
  pointer-events: none;
}
.tooltip :deep(:is(td, th)) {
  padding-block: 1px;
}
</style>
