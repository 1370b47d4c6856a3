<script setup lang="ts">
import { Columns3, Download, Pencil } from '@lucide/vue'
import { computed, useTemplateRef } from 'vue'
import { api, body } from '@/api/client'
import ChoiceList from '@/components/ChoiceList.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import ActiveFilter from '@/features/runs/ActiveFilter.vue'
import AnnotationEditor from '@/features/runs/AnnotationEditor.vue'
import { download } from '@/lib/download'
import { formatCount } from '@/lib/format'
import { toggled } from '@/lib/names'
import { useFilter } from '@/state/filter'
import { useNotebook } from '@/state/notebook'
import { useSelection } from '@/state/selection'
import { useColumns, type Column } from '@/state/useColumns'
import FilterInput from './FilterInput.vue'
import GroupsPanel from './GroupsPanel.vue'
import ImportancePanel from './ImportancePanel.vue'
import ParallelPanel from './ParallelPanel.vue'
import PipelinePanel from './PipelinePanel.vue'
import RunTable from './RunTable.vue'
import ScatterPanel from './ScatterPanel.vue'
import { likelyMetric, PANELS, useCompareSettings } from './settings'
import SidePanel from './SidePanel.vue'

const filter = useFilter()
const notebook = useNotebook()
const selection = useSelection()
const settings = useCompareSettings()
// Brushing must not take away the axis that is being brushed, so it does not count for `differs`.
const { columns, unlisted, isLoading, error } = useColumns(() => ({
  ...filter.unbrushed,
  search: settings.search,
}))

const metric = computed({
  get: () => settings.metric || likelyMetric(columns.value),
  set: (name) => (settings.metric = name),
})
const hasTable = computed(() =>
  ['table', 'parallel', 'scatter', 'pipeline'].includes(settings.panel),
)
const isListed = ({ name }: Column) => name !== 'run:name'
const shown = computed(() => {
  const isWanted = (column: Column) =>
    settings.panel === 'pipeline'
      ? column.group === 'pipeline'
      : isListed(column) && settings.isShown(column)
  const isKept = ({ name, differs, is_filled }: Column) =>
    differs || (is_filled && !settings.onlyDiffering) || settings.pinned.includes(name)
  const place = ({ name, differs }: Column) =>
    [metric.value, 'pipeline:stages', 'run:tags'].includes(name) ? 0 : differs ? 1 : 2
  return columns.value
    .filter((column) => isWanted(column) && isKept(column))
    .sort((a, b) => place(a) - place(b))
})
const ticked = computed({
  get: () => columns.value.filter(settings.isShown).map(({ name }) => name),
  set(names) {
    const changed = columns.value.find(
      (column) => settings.isShown(column) !== names.includes(column.name),
    )
    if (changed) settings.flipped = toggled(settings.flipped, changed.name)
  },
})

/** The panels without the run table save what they show themselves. */
const panel = useTemplateRef<{ save: () => unknown; canSave: boolean }>('panel')
const canSave = computed(() => {
  if (!hasTable.value) return panel.value?.canSave
  return settings.panel !== 'pipeline' || shown.value.length > 0
})

async function saveRunTable() {
  const request = {
    ...filter.choice,
    sort: settings.sort,
    columns: shown.value.map(({ name }) => name),
  }
  download(
    await body(api.POST('/api/table/export', { body: request, parseAs: 'blob' })),
    settings.panel === 'pipeline' ? 'pipelines' : 'runs',
    'csv',
  )
}
</script>

<template>
  <div class="toolbar row">
    <FilterInput />
    <SegmentedControl
      v-model="settings.panel"
      :label="$t('table.panel')"
      :choices="PANELS"
      names="panels"
    />
  </div>
  <PendingState v-if="error || isLoading" :error>
    <button v-if="error && filter.objective" class="link" @click="filter.objective = ''">
      {{ $t('table.noObjective') }}
    </button>
  </PendingState>
  <template v-else>
    <section
      v-if="settings.panel !== 'table'"
      class="panel"
      :class="{ above: hasTable }"
      :aria-label="$t(`panels.${settings.panel}`)"
    >
      <ParallelPanel v-if="settings.panel === 'parallel'" v-model:metric="metric" :columns />
      <ScatterPanel v-else-if="settings.panel === 'scatter'" :metric :columns />
      <GroupsPanel
        v-else-if="settings.panel === 'groups'"
        ref="panel"
        v-model:metric="metric"
        :columns
      />
      <ImportancePanel
        v-else-if="settings.panel === 'importance'"
        ref="panel"
        v-model:metric="metric"
        :columns
      />
      <SidePanel v-else-if="settings.panel === 'side'" ref="panel" />
      <PipelinePanel v-else />
    </section>
    <RunTable v-if="hasTable" :columns="shown" />
  </template>
  <footer class="row">
    <span class="figure" role="status">
      {{
        $t(
          'table.counts',
          [
            filter.matches?.length ?? selection.byName.length,
            selection.byName.length,
            selection.runs.length,
          ].map(formatCount),
        )
      }}
    </span>
    <PopoverPanel v-if="selection.runs.length" :title="$t('notes.edit', selection.runs.length)">
      <template #trigger
        ><IconButton :icon="Pencil" :label="$t('notes.edit', selection.runs.length)"
      /></template>
      <AnnotationEditor :runs="selection.runs" />
    </PopoverPanel>
    <ActiveFilter brushes-only />
    <span class="grow" />
    <input
      v-if="unlisted || settings.search"
      v-model.lazy="settings.search"
      class="field"
      size="34"
      :aria-label="$t('table.searchColumns')"
      :placeholder="$t('table.unlisted', [formatCount(unlisted)])"
    />
    <label v-if="notebook.archived.size" class="row"
      ><input v-model="filter.showsArchived" type="checkbox" />{{
        $t('table.archived', [notebook.archived.size])
      }}</label
    >
    <label class="row"
      ><input v-model="settings.onlyDiffering" type="checkbox" />{{ $t('table.differing') }}</label
    >
    <PopoverPanel :title="$t('table.columns')">
      <template #trigger>
        <button class="button"><Columns3 />{{ $t('table.columns') }}</button>
      </template>
      <ChoiceList
        v-model="ticked"
        :options="columns.filter(isListed).map(({ name }) => name)"
        :label="$t('table.searchColumns')"
        multiple
      />
    </PopoverPanel>
    <button
      class="button"
      :aria-label="$t('table.download')"
      :disabled="!canSave"
      @click="hasTable ? saveRunTable() : panel?.save()"
    >
      <Download />CSV
    </button>
  </footer>
</template>

<style scoped>
.panel {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
  background: var(--surface);
}
.above {
  flex: 1.35;
  border-bottom: 1px solid var(--border);
}
.panel :deep(.controls) {
  flex: none;
  gap: 12px;
  padding: 8px 16px;
}
.panel :deep(.footnote) {
  max-width: 900px;
  padding: 12px 16px 0;
  font-size: 12px;
}
.panel :deep(.listing tr > :first-child) {
  padding-left: 16px;
}
footer.row {
  flex: none;
  gap: 12px;
  min-height: 40px;
  padding: 5px 16px;
  border-top: 1px solid var(--border);
  background: var(--surface);
}
footer label {
  flex: none;
  gap: 6px;
  cursor: pointer;
}
</style>
