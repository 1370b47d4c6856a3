<script setup lang="ts">
/** A source file around one line. A line that has calls is a button. */
import { useVirtualList } from '@vueuse/core'
import { computed, watch } from 'vue'
import { api, body } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import { lineKey, shortLine, type Line } from './texts'
import { useDumpRequest, type Frame } from './useDumps'

const props = defineProps<{
  frame: Frame
  line: Line
  isFault?: boolean
  /** The calls of each line, by its key. */
  counts?: Map<string, number>
}>()
const emit = defineEmits<{ choose: [line: string] }>()

const LINE_HEIGHT = 20

const { data, error } = useDumpRequest(
  () => ({ ...props.frame, file: props.line.file }),
  (query, signal) => body(api.GET('/api/dump/source', { params: { query }, signal })),
)
const rows = computed(() => {
  const { file, numbers, texts } = data.value ?? { file: '', numbers: [], texts: [] }
  return numbers.map((number, at) => ({ number, text: texts[at], key: lineKey({ file, number }) }))
})
const { list, containerProps, wrapperProps } = useVirtualList(rows, { itemHeight: LINE_HEIGHT })
const current = computed(() => rows.value.findIndex(({ key }) => key === lineKey(props.line)))

watch(
  [current, containerProps.ref],
  ([at, box]) => {
    const top = at * LINE_HEIGHT
    if (!box || at < 0) return
    if (top < box.scrollTop || top + 3 * LINE_HEIGHT > box.scrollTop + box.clientHeight)
      requestAnimationFrame(() => (box.scrollTop = top - box.clientHeight / 2 + LINE_HEIGHT))
  },
  { flush: 'post' },
)
</script>

<template>
  <DataCard :title="shortLine(line)" :aria-label="$t('debug.source')" :is-loading="!data" :error>
    <template #notes>
      <span v-if="data?.is_whole === false" class="chip warning" :title="$t('debug.quotedHelp')">
        {{ $t('debug.quoted') }}
      </span>
      <span class="muted clipped at-start grow" :title="line.file"
        ><bdi>{{ line.file }}</bdi></span
      >
      <slot />
    </template>
    <div v-bind="containerProps" class="scrolls" tabindex="0">
      <div v-bind="wrapperProps">
        <component
          :is="counts?.has(row.key) ? 'button' : 'div'"
          v-for="{ data: row, index } in list"
          :key="index"
          class="line"
          :class="{ fault: isFault }"
          :aria-current="index === current || undefined"
          :title="counts?.has(row.key) ? $t('debug.lineCalls', counts.get(row.key)!) : undefined"
          @click="counts?.has(row.key) && emit('choose', row.key)"
        >
          <span class="number figure">{{ row.number }}</span>
          <code>{{ row.text }}</code>
        </component>
      </div>
    </div>
  </DataCard>
</template>

<style scoped>
.scrolls {
  flex-basis: 0;
}
.line {
  display: flex;
  align-items: center;
  gap: 10px;
  width: max-content;
  min-width: 100%;
  height: 20px;
  padding-right: 12px;
}
code {
  white-space: pre;
  tab-size: 4;
}
.number {
  width: 44px;
  padding-right: 6px;
  border-right: 2px solid transparent;
  color: var(--muted);
  font-size: 11px;
  text-align: right;
}
button .number {
  border-color: var(--accent);
  color: var(--accent);
}
button:hover {
  background: var(--hover);
}
.line[aria-current] {
  background: var(--accent-soft);
}
.fault[aria-current] {
  background: var(--danger-soft);
}
</style>
