<script setup lang="ts">
/** What a diagnosis did not examine, and the rules that had no data. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import { ruleTitle } from '@/lib/findings'
import { formatCount } from '@/lib/format'
import { hasDetails } from './coverage'

const MAX_NAMED = 5

const { coverage } = defineProps<{ coverage: Schemas['Coverage'] }>()
defineSlots<{ nameLoss?: () => unknown }>()
const { t } = useI18n()

/** For each reason, the runs or the files that it applies to. */
const omitted = computed(() => {
  const byReason = new Map<string, string[]>()
  for (const omission of coverage.omissions) {
    if (!byReason.has(omission.reason)) byReason.set(omission.reason, [])
    byReason.get(omission.reason)!.push(hasDetails(omission) ? omission.message : omission.run!)
  }
  if (coverage.archived.length) byReason.set('archived', coverage.archived)
  return byReason
})

function listed(names: string[]): string {
  const rest = names.length - MAX_NAMED
  const more = rest > 0 ? [t('common.more', [formatCount(rest)])] : []
  return [...names.slice(0, MAX_NAMED), ...more].join(' · ')
}
</script>

<template>
  <section v-if="omitted.size" class="framed stack" :aria-label="$t('doctor.notExamined')">
    <h3>{{ $t('doctor.notExamined') }}</h3>
    <div v-for="[reason, names] in omitted" :key="reason">
      <p>
        <span class="chip warning figure">{{ formatCount(names.length) }}</span>
        {{ $t(`omissions.${reason}`) }}
        <slot v-if="reason === 'no_loss' || reason === 'moving_loss'" name="nameLoss" />
      </p>
      <p class="muted">{{ listed(names) }}</p>
    </div>
  </section>
  <details v-if="coverage.idle_rules.length" class="framed">
    <summary>
      {{ $t('doctor.idleRules', [coverage.idle_rules.flatMap(({ rules }) => rules).length]) }}
    </summary>
    <table class="listing">
      <thead>
        <tr>
          <th>{{ $t('doctor.rules') }}</th>
          <th>{{ $t('doctor.toLog') }}</th>
          <th class="number">{{ $t('doctor.runsWithout') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ rules, need, runs } in coverage.idle_rules" :key="need">
          <td>{{ rules.map(ruleTitle).join(' · ') }}</td>
          <td>{{ $t(`needs.${need}`) }}</td>
          <td class="number">{{ formatCount(runs) }}</td>
        </tr>
      </tbody>
    </table>
  </details>
  <p v-if="coverage.rules_off.length" class="muted">
    {{ $t('doctor.rulesOff', [coverage.rules_off.map(ruleTitle).join(' · ')]) }}
  </p>
</template>

<style scoped>
.framed {
  flex: none;
  padding: 10px 12px;
  overflow-wrap: anywhere;
}
summary {
  cursor: pointer;
}
.listing td {
  white-space: normal;
}
</style>
