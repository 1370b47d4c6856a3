<script setup lang="ts">
/** Each tensor of a replayed call, or each mode of a perturbed one. */
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import CodeBlock from '@/components/CodeBlock.vue'
import FigureTable from '@/components/tables/FigureTable.vue'
import { useDebugSettings } from '@/features/debug/settings'
import { named, own, tensorName } from './columns'
import type { Chosen } from './useReports'

const props = defineProps<{ chosen: Chosen; row: Schemas['CallRow'] }>()
const ORDER = { error: 0, warning: 1, pass: 2 }
const debug = useDebugSettings()
const place = computed(() => ({ call: props.row.name, step: props.row.step, rank: props.row.rank }))
const { data, error } = useRequest(
  () => ({ ...props.chosen, ...place.value }),
  () => [],
  ({ name, report, call, step, rank }, signal) => {
    const query = { name, report, call, step, rank }
    return body(api.GET('/api/operators/call', { params: { query }, signal }))
  },
)
const checks = computed(() =>
  [...(data.value?.call.checks ?? [])]
    .sort((a, b) => ORDER[a.status] - ORDER[b.status])
    .map((one) => ({
      ...one,
      ...one.figures,
      tensor: tensorName(one),
      type: `${one.dtype}[${one.shape.join(', ')}]`,
    })),
)
const checkColumns = () => [
  own('tensor', 'text'),
  named('source', 'operatorSources'),
  own('type', 'text'),
  named('status', 'operatorStatuses'),
  named('msprobe', 'operatorStatuses'),
  ...['relative_error', 'max_error', 'mean_ulp', 'max_ulp'].map((key) => own(key, 'value')),
  own('within_thousandth', 'share'),
]
const shiftColumns = () => [
  named('mode', 'operatorModes'),
  named('direction', 'operatorDirections'),
  named('status', 'operatorStatuses'),
  own('change', 'value'),
  own('amplification', 'value'),
]
</script>

<template>
  <p v-if="!data" class="muted">{{ error ?? $t('common.loading') }}</p>
  <template v-else>
    <p class="row">
      <code class="clipped">{{ data.call.line }}</code>
      <span v-if="data.call.reference" class="chip">
        {{ $t('operators.reference', [data.call.reference]) }}
      </span>
      <span class="grow" />
      <RouterLink class="link" :to="debug.to('inspect', { dump: chosen.name, ...place })">
        {{ $t('operators.inspect') }}
      </RouterLink>
    </p>
    <p v-if="data.call.obstacle">{{ $t(`operatorObstacles.${data.call.obstacle}`) }}</p>
    <p v-if="data.call.note" lang="en" class="muted">{{ data.call.note }}</p>
    <p v-if="data.call.overflow">{{ $t(`operatorOverflowHelp.${data.call.overflow}`) }}</p>
    <FigureTable v-if="checks.length" class="framed" :columns="checkColumns()" :rows="checks" />
    <FigureTable
      v-if="data.call.shifts.length"
      class="framed"
      :columns="shiftColumns()"
      :rows="data.call.shifts"
    />
    <p v-for="(one, index) in checks.filter(({ message }) => message)" :key="index">
      <span class="muted">{{ one.tensor }} · {{ $t(`operatorSources.${one.source}`) }}: </span>
      <span lang="en">{{ one.message }}</span>
    </p>
    <template v-if="data.command">
      <p class="muted">{{ $t('operators.script') }}</p>
      <CodeBlock :code="data.command" />
    </template>
  </template>
</template>

<style scoped>
.framed {
  background: var(--surface);
}
.framed :deep(td.text:first-child) {
  width: 30%;
}
.link {
  flex: none;
}
</style>
