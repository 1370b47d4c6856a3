<script setup lang="ts">
import { ChevronDown, ChevronRight, Network } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import TableFrame from '@/components/tables/TableFrame.vue'
import { formatNanoseconds, formatShare } from '@/lib/format'
import { toggled } from '@/lib/names'
import { choiceParameter, useAddress } from '@/state/address'
import { ancestry, flames, rowsOf, treeOf, type Flame } from './moduleTree'
import { colorOf, PART_COLORS, shadeOf } from './palette'
import { useProfileSettings } from './settings'
import { useProfileRequest, useProfiles, type Facts } from './useProfiles'

const props = defineProps<{ facts: Facts }>()

const MEASURES = ['device_ns', 'host_ns'] as const
const LINE = 20

const { t } = useI18n()
const [address, settings, profiles] = [useAddress(), useProfileSettings(), useProfiles()]
const { data, error } = useProfileRequest(
  () => profiles.chosen,
  (query, signal) => body(api.GET('/api/profile/modules', { params: { query }, signal })),
)
const chosen = choiceParameter('profile.measure', MEASURES)
const root = computed(() => treeOf(data.value?.modules ?? [], t('profile.everything')))
const measure = computed(() => (root.value.device_ns ? chosen.value : 'host_ns'))
const trail = computed(() => ancestry(root.value, settings.module))
const top = computed(() => trail.value.at(-1)!)
const drawn = computed(() => flames(top.value, measure.value))
const depth = computed(() => drawn.value.reduce((most, flame) => Math.max(most, flame.depth), 0))

const styleOf = ({ node, depth, left, width }: Flame) => ({
  top: `${depth * LINE}px`,
  left: `${left * 100}%`,
  width: `${width * 100}%`,
  '--color': colorOf(
    node.is_operator ? (measure.value === 'host_ns' ? 'operator' : 'kernel') : 'module',
  ),
  '--strength': `${26 + 22 * shadeOf(node.name)}%`,
})
const operatorOf = (name: unknown) => settings.to('operators', { by: 'type', search: String(name) })
const graph = computed(() => ({
  path: '/graph',
  query: {
    ...address.without('graph.'),
    'graph.run': props.facts.graph_run,
    'graph.overlay': 'time',
    'graph.profile': profiles.name,
  },
}))
const columns = computed(() => [
  column('path', 'text'),
  column('device_ns', 'time', { bar: PART_COLORS.compute }),
  column('host_ns', 'time', { bar: PART_COLORS.host }),
  column('backward_ns', 'time'),
  column('share', 'share'),
])
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <TableFrame class="flames" :title="$t('profile.flames')">
      <template #controls>
        <SegmentedControl
          v-if="root.device_ns && root.host_ns"
          v-model="chosen"
          :label="$t('profile.measure')"
          :choices="MEASURES"
          names="profileColumns"
        />
        <nav class="row trail" :aria-label="$t('profileColumns.path')">
          <template v-for="(node, place) in trail" :key="node.path">
            <ChevronRight v-if="place" class="muted" />
            <button
              class="clipped"
              :class="{ link: node !== top }"
              @click="settings.module = node.path"
            >
              {{ node.name }}
            </button>
          </template>
        </nav>
      </template>
      <template #actions>
        <RouterLink v-if="facts.graph_run" class="button" :to="graph">
          <Network />{{ $t('profile.onGraph') }}
        </RouterLink>
      </template>
      <div class="scrolls">
        <div class="graph" :style="{ height: `${(depth + 1) * LINE}px` }">
          <component
            :is="flame.node.is_operator ? RouterLink : 'button'"
            v-for="flame in drawn"
            :key="`${flame.node.is_operator} ${flame.node.path}`"
            class="flame"
            :style="styleOf(flame)"
            :to="flame.node.is_operator ? operatorOf(flame.node.name) : undefined"
            :tabindex="flame.width < 0.03 ? -1 : 0"
            :title="`${flame.node.name}\n${formatNanoseconds(flame.node[measure])} · ${formatShare(flame.width)}`"
            @click="flame.node.is_operator || (settings.module = flame.node.path)"
          >
            <span v-if="flame.width > 0.015" class="clipped">{{ flame.node.name }}</span>
          </component>
        </div>
      </div>
    </TableFrame>
    <LocalTable
      class="fills"
      :title="$t('profileViews.modules')"
      :columns
      :rows="rowsOf(top, measure, new Set(settings.toggled))"
      :all-rows="() => rowsOf(top, measure, 'all')"
    >
      <template #first="{ row }">
        <span class="row" :style="{ paddingLeft: `${16 * Number(row.depth)}px` }">
          <RouterLink
            v-if="row.is_operator"
            class="operator clipped muted"
            :to="operatorOf(row.name)"
          >
            {{ row.name }}
          </RouterLink>
          <button
            v-else
            class="row scope"
            :aria-expanded="Boolean(row.isOpen)"
            @click="settings.toggled = toggled(settings.toggled, String(row.path))"
          >
            <component :is="row.isOpen ? ChevronDown : ChevronRight" class="muted" />
            <span class="clipped">{{ row.name }}</span>
          </button>
        </span>
      </template>
    </LocalTable>
  </PanelPage>
</template>

<style scoped>
.flames {
  max-height: 50%;
}
.flames .scrolls {
  flex: initial;
}
.trail {
  gap: 2px;
  font-weight: 600;
}
.graph {
  position: relative;
  margin: 6px 10px 10px;
}
.flame {
  position: absolute;
  display: flex;
  align-items: center;
  height: 19px;
  overflow: hidden;
  border-right: 1px solid var(--surface);
  border-radius: 3px;
  background: color-mix(in srgb, var(--color) var(--strength), var(--surface));
  color: inherit;
  font-size: 11px;
  text-decoration: none;
}
.flame:hover {
  background: color-mix(in srgb, var(--color) 62%, var(--surface));
}
.flame span {
  padding-left: 5px;
}
.scope {
  gap: 3px;
}
.operator {
  margin-left: 18px;
  text-decoration: none;
}
.operator:hover {
  color: var(--accent);
}
</style>
