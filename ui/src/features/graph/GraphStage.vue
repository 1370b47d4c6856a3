<script setup lang="ts">
/** One graph: its picture, and beside it the lists and the details. */
import { FoldVertical } from '@lucide/vue'
import { computed, useTemplateRef, watch } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import DownloadMenu from '@/components/DownloadMenu.vue'
import IconButton from '@/components/IconButton.vue'
import { formatCount } from '@/lib/format'
import { toggled } from '@/lib/names'
import { downloadDrawing } from '@/plot/export'
import { useAppearance } from '@/state/appearance'
import GraphCanvas from './GraphCanvas.vue'
import GraphLegend from './GraphLegend.vue'
import GraphSummary from './GraphSummary.vue'
import ItemDetails from './ItemDetails.vue'
import { legendOf, overlayName } from './legend'
import { heat, scaleOf, valueText } from './palette'
import { pieces as piecesOf, type Look } from './scene'
import { useGraphSettings } from './settings'
import type { Shown } from './usePicture'

const props = defineProps<{ shown: Shown; title: string }>()
const emit = defineEmits<{ openFunction: [name: string] }>()
const [settings, appearance] = [useGraphSettings(), useAppearance()]
const canvas = useTemplateRef('canvas')

const picture = computed(() => props.shown.picture)
const items = computed(() => [...picture.value.items.values()])
const look = computed<Look>(() => {
  const { overlay = '', upstream, downstream, query, precision, against } = props.shown.asked
  const traced = upstream ?? downstream ?? undefined
  return {
    theme: appearance.theme,
    scale: scaleOf(
      overlay,
      items.value.filter(({ isOpen }) => !isOpen),
    ),
    fadesAllBut: traced === undefined ? undefined : marked.value,
    hasMarks: traced !== undefined || !!(query || precision || against),
  }
})
const pieces = computed(() => piecesOf(picture.value, look.value))
const legend = computed(() => legendOf(items.value, look.value))

const { data: details, error } = useRequest(
  () => {
    const { graph, bookkeeping } = props.shown.asked
    return settings.selected === undefined
      ? undefined
      : { graph, bookkeeping, item: settings.selected }
  },
  () => [props.shown.asked.graph.run],
  (request, signal) => body(api.POST('/api/graph/item', { body: request, signal })),
)

/** The selected item, or else the innermost that is drawn of those that hold it. */
const marked = computed(() => {
  const own = details.value?.id === settings.selected ? details.value : undefined
  const holders = [...(own?.path.map(({ id }) => id) ?? []), own?.place, settings.selected]
  return holders.findLast((id) => picture.value.items.has(id ?? -1)) ?? undefined
})

const openBoxes = () => picture.value.answer.levels.slice(1).map(({ box }) => box)
const toggle = (id: number) => (settings.open = toggled(settings.open ?? openBoxes(), id))

watch(
  () => props.shown,
  ({ asked }) => {
    if (settings.wanted === undefined || asked.reveal !== settings.wanted) return
    settings.open = [...new Set([...(settings.open ?? []), ...openBoxes()])]
    settings.wanted = undefined
  },
  { immediate: true },
)

function download(format: 'svg' | 'png') {
  const { theme, scale } = look.value
  const { placement } = picture.value
  const width = Math.max(placement.width + (scale ? 50 : 0), 320)
  const frame = { left: 24, top: 0, right: width, bottom: placement.height }
  const shapes = pieces.value.flatMap(({ shapes, details }) => [...shapes, ...details])
  const ramp = scale && {
    label: `${overlayName(scale.overlay)}: ${valueText(scale, scale.most)}`,
    color: heat(theme, 1),
  }
  const drawing = { width, height: placement.height, frame, shapes, theme }
  downloadDrawing(drawing, format, props.title, [...legend.value, ...(ramp ? [ramp] : [])])
}
</script>

<template>
  <div class="split">
    <GraphCanvas
      ref="canvas"
      :key="`${shown.asked.around} ${shown.asked.hops}`"
      :picture
      :pieces
      :marked
      :theme="appearance.theme"
      :revealed="picture.answer.revealed ?? undefined"
      :label="$t('graph.canvas', [title, formatCount(items.length)])"
      @select="settings.selected = $event"
      @toggle="toggle"
    >
      <GraphLegend :entries="legend" :look />
      <slot name="banner" />
      <template #buttons>
        <IconButton
          :icon="FoldVertical"
          :label="$t('graph.reset')"
          @click="settings.forgetItems()"
        />
        <DownloadMenu :formats="['svg', 'png']" @choose="download" />
      </template>
    </GraphCanvas>
    <aside>
      <slot name="lists" />
      <section class="stack details" :aria-label="$t('graph.details')">
        <GraphSummary v-if="settings.selected === undefined" :answer="picture.answer" />
        <p v-else-if="error" class="error">{{ error }}</p>
        <ItemDetails
          v-else-if="details"
          :item="details"
          :graph="shown.asked.graph"
          :is-open="picture.items.get(details.id)?.isOpen"
          :functions="picture.answer.summary.functions"
          @toggle="canvas?.toggle(picture.items.get(details.id))"
          @open-function="emit('openFunction', $event)"
        />
      </section>
    </aside>
  </div>
</template>

<style scoped>
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  width: 360px;
  border-left: 1px solid var(--border);
  background: var(--surface);
  overflow-wrap: anywhere;
}
aside > :deep(section) {
  flex: 0 1 auto;
  min-height: 44px;
  max-height: 45%;
  padding: 12px 16px;
  overflow: hidden auto;
  border-bottom: 1px solid var(--border);
}
aside > section.details {
  flex: 1 0 30%;
  gap: 14px;
  max-height: none;
  border: 0;
}
aside :deep(.pairs) {
  grid-template-columns: 124px minmax(0, 1fr);
}
aside :deep(h3) {
  margin-bottom: 3px;
}
</style>
