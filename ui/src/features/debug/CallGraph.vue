<script setup lang="ts" generic="Query extends object">
/** The data flow of one step. A node's number is its call's place. */
import { computed, ref, shallowRef, watch } from 'vue'
import type { Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import DataCard from '@/components/DataCard.vue'
import GraphCanvas from '@/features/graph/GraphCanvas.vue'
import GraphLegend from '@/features/graph/GraphLegend.vue'
import { legendOf } from '@/features/graph/legend'
import type { Scale } from '@/features/graph/palette'
import { pieces as piecesOf, type Look } from '@/features/graph/scene'
import { useLayout } from '@/features/graph/usePicture'
import { formatCount } from '@/lib/format'
import { toggled } from '@/lib/names'
import { useAppearance } from '@/state/appearance'

const props = defineProps<{
  title: string
  dump: string
  /** The picture is asked for again when this or the query changes. */
  digest?: string
  query?: Query
  send: (
    asked: Query & { open: number[]; reveal?: number },
    signal: AbortSignal,
  ) => Promise<Schemas['GraphPicture']>
  count: number
  chosen?: number
  scale?: Scale
}>()
const emit = defineEmits<{ choose: [place: number] }>()
const isFull = defineModel<boolean | undefined>('full', { default: undefined })

const appearance = useAppearance()
const open = shallowRef<number[]>([])
/** The chosen call stays in view, until the user opens or folds a box. */
const isFollowing = ref(true)
watch([() => props.chosen, () => props.count], () => (isFollowing.value = true))
watch(
  () => props.count,
  () => (open.value = []),
)

const { data, error } = useRequest(
  () => {
    const reveal = isFollowing.value ? props.chosen : undefined
    return props.query && ([{ ...props.query, open: open.value, reveal }, props.digest] as const)
  },
  () => [],
  async ([asked], signal) => ({ asked, answer: await props.send(asked, signal) }),
)
const { shown } = useLayout(data, error)
const picture = computed(() => shown.value?.picture)
const items = computed(() => [...(picture.value?.items.values() ?? [])])
const look = computed<Look>(() => ({ theme: appearance.theme, scale: props.scale, hasMarks: true }))
const pieces = computed(() => picture.value && piecesOf(picture.value, look.value))

function toggle(id: number) {
  const boxes = picture.value!.answer.levels.slice(1).map(({ box }) => box)
  ;[open.value, isFollowing.value] = [toggled(boxes, id), false]
}
</script>

<template>
  <DataCard v-model:full="isFull" :title :is-loading="!picture" :error>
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
      :label="$t('graph.canvas', [dump, formatCount(items.length)])"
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
.key :deep(li) {
  display: flex;
  gap: 6px;
}
</style>
