<script setup lang="ts">
/** One shader, and beside it its partner in the baseline. */
import { computed, useTemplateRef, watch } from 'vue'
import { api, body } from '@/api/client'
import SegmentedControl from '@/components/SegmentedControl.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { offeredChoice } from '@/state/address'
import CauseBar from './CauseBar.vue'
import CodeListing from './CodeListing.vue'
import LaneMap from './LaneMap.vue'
import { useShader } from './requests'
import { PANELS, PLANES, useShaderSettings } from './settings'
import { rowsOf, TABLES } from './tables'

interface Place {
  run: string
  shader: string
}

const props = defineProps<{ own: Place; other?: Place }>()
const settings = useShaderSettings()
const [own, other] = [useShader(() => props.own), useShader(() => props.other)]

const sides = computed(() =>
  [
    { ...props.own, shown: own.data.value },
    { ...props.other!, shown: other.data.value },
  ].flatMap(({ run, shown }) => (shown ? [{ run, ...shown, rows: rowsOf(shown.details) }] : [])),
)
const offered = computed(() => {
  const { maps = [], paths = [] } = own.data.value?.details ?? {}
  return PANELS.filter((one) => (one !== 'maps' || maps.length) && (one !== 'rays' || paths.length))
})
const panel = offeredChoice(
  computed({ get: () => settings.panel, set: (one) => (settings.panel = one) }),
  offered,
)
const tables = computed(() => {
  const name = panel.value
  if (name === 'code' || name === 'maps') return []
  return name === 'rays' ? (['paths', 'compaction'] as const) : [name]
})

async function allRows(run: string, shader: string, table: keyof typeof TABLES) {
  const query = { run, shader, complete: true }
  return rowsOf((await body(api.GET('/api/shader', { params: { query } }))).details)[table]
}

// A finding's link leads here, which may be below the fold.
const top = useTemplateRef('top')
watch(
  () => [settings.line, settings.shader, !!own.data.value],
  () => settings.shader && top.value?.scrollIntoView({ block: 'nearest' }),
  { flush: 'post' },
)
</script>

<template>
  <p v-if="own.error.value" class="error" role="alert">{{ own.error.value }}</p>
  <section v-else-if="own.data.value" ref="top" class="stack details">
    <div class="row">
      <h2 class="clipped">{{ own.data.value.details.summary.name }}</h2>
      <SegmentedControl
        v-model="panel"
        :choices="offered"
        names="shaderPanels"
        :label="$t('shaders.panel')"
      />
      <SegmentedControl
        v-if="panel === 'maps'"
        v-model="settings.plane"
        :choices="PLANES"
        names="shaderPlanes"
        :label="$t('shaders.plane')"
      />
      <template v-if="panel === 'code'">
        <label v-if="own.data.value.details.source.length" class="row">
          <input v-model="settings.isDisassembled" type="checkbox" />
          {{ $t('shaders.disassembly') }}
        </label>
        <span v-else class="muted clipped">{{ $t('shaders.noSource') }}</span>
      </template>
    </div>
    <div class="sides">
      <div v-for="({ run, details, call_count, rows }, side) in sides" :key="side" class="stack">
        <CauseBar :shader="details.summary" :title="sides.length > 1 ? run : undefined" />
        <CodeListing v-if="panel === 'code'" :details :marked="side ? undefined : settings.line" />
        <template v-if="panel === 'maps'">
          <LaneMap v-for="map in details.maps" :key="map.name" :run :map :plane="settings.plane" />
        </template>
        <LocalTable
          v-for="name in tables"
          :key="name"
          class="figures"
          :title="$t(`shaderTables.${name}`)"
          :columns="TABLES[name]()"
          :rows="rows[name]"
          :all-rows="() => allRows(run, details.summary.id, name)"
          :count="name === 'calls' ? call_count : undefined"
        />
      </div>
    </div>
  </section>
</template>

<style scoped>
.details {
  flex: none;
}
.sides {
  display: grid;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  gap: 12px;
}
.figures {
  max-height: 460px;
}
.figures :deep(td.text:first-child) {
  width: 30%;
}
</style>
