<script setup lang="ts">
/** A view with a card for each tag in each selected run. The slot draws one card. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Kind } from '@/api/client'
import { groupedByPrefix, matcher } from '@/lib/names'
import { textParameter } from '@/state/address'
import { useSelection } from '@/state/selection'
import { useTags } from '@/state/tags'
import CardGrid, { type Group } from './CardGrid.vue'
import ModalDialog from './ModalDialog.vue'
import SearchInput from './SearchInput.vue'
import ViewLayout from './ViewLayout.vue'

interface Series {
  run: string
  tag: string
}

const props = defineProps<{ kind: Kind; cardWidth: number; cardHeight: number }>()
const { t } = useI18n()
const tags = useTags()
const selection = useSelection()
const query = textParameter(`${props.kind}.tags`)
const full = textParameter(`${props.kind}.full`)

const keyOf = ({ run, tag }: Series) => JSON.stringify([run, tag])
const seriesOf = (tag: string) => tags.runsWith(props.kind, tag).map((run) => ({ run, tag }))

// Several runs are compared side by side under their tag. One run is grouped as scalars are.
const groups = computed<Group<Series>[]>(() => {
  const shown = tags.of(props.kind).filter(matcher(query.value))
  const lists =
    selection.runs.length > 1
      ? shown.map((tag): [string, string[]] => [tag, [tag]])
      : groupedByPrefix(shown)
  return lists.map(([name, list]) => ({
    id: `${props.kind}:${name}`,
    title: name || t('views.ungrouped'),
    items: list.flatMap(seriesOf),
  }))
})
const enlarged = computed(() =>
  full.value
    ? groups.value.flatMap(({ items }) => items).find((item) => keyOf(item) === full.value)
    : undefined,
)

const card = (series: Series, isFull: boolean) => ({
  ...series,
  full: isFull,
  'onUpdate:full': (isOn?: boolean) => (full.value = isOn ? keyOf(series) : ''),
})
</script>

<template>
  <ViewLayout :kind :has-no-match="!groups.length">
    <template #toolbar>
      <SearchInput v-model="query" :label="$t('views.filterTags')" />
      <slot name="toolbar" />
    </template>
    <CardGrid v-slot="{ item }" :groups :key-of :card-width :card-height>
      <slot :card="card(item, false)" />
    </CardGrid>
    <ModalDialog v-if="enlarged" :title="enlarged.tag" @close="full = ''">
      <slot :card="card(enlarged, true)" />
    </ModalDialog>
  </ViewLayout>
</template>
