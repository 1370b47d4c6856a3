<script setup lang="ts">
/** The data flow of one step, coloured by hits. A node's number is its call's place. */
import { computed, ref, shallowRef, watch } from 'vue'
import { api, body } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import GraphCanvas from '@/features/graph/GraphCanvas.vue'
import GraphLegend from '@/features/graph/GraphLegend.vue'
import { legendOf } from '@/features/graph/legend'
import { pieces as piecesOf, type Look } from '@/features/graph/scene'
import { useLayout } from '@/features/graph/usePicture'
import { formatCount } from '@/lib/format'
import { toggled } from '@/lib/names'
import { useAppearance } from '@/state/appearance'
import { useDumpRequest, type Frame } from './useDumps'
import { useWatchpoints } from './useWatchpoints'

const props = defineProps<{ frame: Frame; count: number; chosen?: number }>()
const emit = defineEmits<{ choose: [place: number] }>()
const isFull = defineModel<boolean>('full')

const [appearance, watchpoints] = [useAppearance(), useWatchpoints()]
const open = shallowRef<number[]>([])
/** The chosen call stays in view, until the user opens or folds a box. */
const isFollowing = ref(true)
watch([() => props.chosen, () => props.count], () => (isFollowing.value = true))
watch(
  () => props.count,
  () => (open.value = []),
)

const { data, error } = useDumpRequest(
  () =>
    watchpoints.list && {
      ...props.frame,
      watchpoints: watchpoints.list,
      open: open.value,
      reveal: isFollowing.value ? props.chosen : undefined,
    },
  async (asked, signal) => ({
    asked,
    answer: await body(api.POST('/api/dump/picture', { body: asked, signal })),
  }),
)
const { shown } = useLayout(data, error)
const picture = computed(() => shown.value?.picture)
const items = computed(() => [...(picture.value?.items.values() ?? [])])
const look = computed<Look>(() => ({ theme: appearance.theme, hasMarks: true }))
const pieces = computed(() => picture.value && piecesOf(picture.value, look.value))

function toggle(id: number) {
  const boxes = picture.value!.answer.levels.slice(1).map(({ box }) => box)
  ;[open.value, isFollowing.value] = [toggled(boxes, id), false]
}
</script>

<template>
  <DataCard v-model:full="isFull" :title="$t('tabs.graph')" :is-loading="!picture" :error>
    <template #notes>
      <GraphLegend class="key" :entries="legendOf(items, look)" :look />
    </template>
    <GraphCanvas
      v-if="picture && pieces"
      :class="{ small: !isFull }"
      :picture
      :pieces
      :marked="picture.answer.revealed ?? chosen"
      :revealed="picture.answer.revealed ?? undefined"
      :theme="appearance.theme"
      :label="$t('graph.canvas', [frame.name, formatCount(items.length)])"
      @select="$event !== undefined && $event < count && emit('choose', $event)"
      @toggle="toggle"
    />
  </DataCard>
</template>

<style scoped>
.small :deep(.minimap) {
  display: none;
}
.key.legend {
  position: static;
  display: flex;
  gap: 10px;
  padding: 0 6px;
  border: 0;
  white-space: nowrap;
}
</style>
