<script setup lang="ts">
/** All the lanes that a shader took: those that worked, and why the others did not. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { formatShare } from '@/lib/format'

const props = defineProps<{ shader: Schemas['ShaderSummary']; title?: string }>()

const COLORS: Record<string, string> = {
  active: 'var(--accent)',
  idle: 'var(--idle)',
  control_flow: 'var(--idle)',
  early_exit: '#d6336c',
  indirect_call: '#9c36b5',
  unfilled: '#868e96',
}

const parts = computed(() => {
  const { instructions, idle_lanes, causes } = props.shader
  return Object.entries({ active: instructions, ...(causes ?? { idle: idle_lanes }) })
    .filter(([, lanes]) => lanes > 0)
    .map(([name, lanes]) => ({ name, share: lanes / (instructions + idle_lanes) }))
})
</script>

<template>
  <section class="framed stack" :aria-label="$t('shaders.causes')">
    <div class="row legend" :title="$t('shaders.causesHelp')">
      <h3 class="clipped">{{ title ?? $t('shaders.causes') }}</h3>
      <span v-for="{ name, share } in parts" :key="name" class="row figure">
        <span class="dot" :style="{ background: COLORS[name] }" />
        <span class="muted">{{ $t(`laneUses.${name}`) }}</span>
        {{ formatShare(share) }}
      </span>
    </div>
    <div class="bar">
      <span
        v-for="{ name, share } in parts"
        :key="name"
        :style="{ flex: share, background: COLORS[name] }"
      />
    </div>
  </section>
</template>

<style scoped>
section {
  gap: 6px;
  padding: 8px 10px 10px;
}
.legend {
  flex-wrap: wrap;
  gap: 2px 16px;
}
.figure {
  gap: 5px;
}
.bar {
  display: flex;
  gap: 1px;
  height: 8px;
  overflow: hidden;
  border-radius: 2px;
}
</style>
