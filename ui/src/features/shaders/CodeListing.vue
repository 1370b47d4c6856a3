<script setup lang="ts">
/** A shader's code. The more lanes a line leaves idle, the stronger is its colour. */
import { computed, useTemplateRef, watch } from 'vue'
import type { Schemas } from '@/api/client'
import { formatAmount, formatCount, formatShare } from '@/lib/format'
import { extent } from '@/plot/ranges'
import { useShaderSettings } from './settings'

const props = defineProps<{ details: Schemas['ShaderDetails']; marked?: number }>()
const settings = useShaderSettings()

const isSource = computed(() => props.details.source.length > 0 && !settings.isDisassembled)
const lines = computed(() => {
  const { source, disassembly, branches } = props.details
  const all = isSource.value ? source : disassembly
  const most = extent(all.map((line) => line.idle_lanes ?? 0))?.[1] || 1
  const causes = new Map(branches.map((one) => [`${one.line} ${one.file}`, one]))
  return all.map((line, at) => ({
    ...line,
    isFirst:
      isSource.value && line.file !== all[at - 1]?.file && source[0].file !== source.at(-1)?.file,
    heat: `${Math.round((30 * (line.idle_lanes ?? 0)) / most)}%`,
    branch: causes.get(`${line.number} ${line.file}`),
  }))
})

const frame = useTemplateRef('frame')
watch(
  () => [props.marked, frame.value],
  () => frame.value?.querySelector('.marked')?.scrollIntoView({ block: 'center' }),
  { flush: 'post' },
)
</script>

<template>
  <div
    ref="frame"
    class="framed code"
    role="table"
    tabindex="0"
    :aria-label="$t('shaderPanels.code')"
  >
    <div class="line head muted" role="row">
      <span role="columnheader">{{ $t('shaderColumns.count') }}</span>
      <span role="columnheader">{{ $t('shaders.efficiency') }}</span>
      <span role="columnheader">{{ $t('shaderColumns.line') }}</span>
      <span role="columnheader" :aria-label="$t('shaderPanels.code')" />
    </div>
    <template v-for="(line, at) in lines" :key="at">
      <div v-if="line.isFirst" class="file" role="row">
        <b role="cell">{{ line.file }}</b>
      </div>
      <div
        class="line"
        :class="{ marked: line.branch && line.number === marked }"
        :style="{ '--heat': line.heat }"
        role="row"
      >
        <span role="cell">{{ line.count ? formatCount(line.count) : '' }}</span>
        <span role="cell">{{ line.count ? formatShare(line.simt_efficiency ?? 0) : '' }}</span>
        <span role="cell" class="muted">{{ line.number }}</span>
        <span role="cell" class="text row">
          <code>{{ line.text }}</code>
          <span v-if="line.branch" class="chip warning">
            {{ $t('shaders.leavesIdle', [formatAmount(line.branch.idle_lanes)]) }}
          </span>
        </span>
      </div>
    </template>
  </div>
</template>

<style scoped>
.code {
  display: grid;
  grid-template-columns: minmax(max-content, 1fr);
  max-height: 520px;
  padding-bottom: 6px;
  overflow: auto;
}
.line {
  display: grid;
  grid-template-columns: 104px 72px 48px auto;
  align-items: center;
  height: 22px;
  background: color-mix(in srgb, var(--idle) var(--heat, 0%), var(--surface));
  font-size: 12px;
  font-variant-numeric: tabular-nums;
  text-align: right;
}
.head {
  position: sticky;
  top: 0;
  height: 30px;
  border-bottom: 1px solid var(--border);
}
.marked {
  box-shadow:
    inset 3px 0 var(--accent),
    inset 0 0 0 1px var(--accent);
}
.text {
  padding: 0 10px 0 16px;
}
code {
  tab-size: 4;
  white-space: pre;
}
.file {
  padding: 8px 10px 2px;
}
</style>
