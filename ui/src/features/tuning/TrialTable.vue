<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { cellOf, cellText } from '@/lib/cells'
import { formatDuration, formatValue } from '@/lib/format'
import { textParameter } from '@/state/address'
import { useServer } from '@/state/server'

const props = defineProps<{ study: Schemas['Study'] }>()

const TONES = {
  running: 'accent',
  complete: '',
  pruned: '',
  failed: 'danger',
  interrupted: 'warning',
}

const server = useServer()
const details = textParameter('details')
const names = computed(() => [
  ...new Set(props.study.trials.flatMap(({ parameters }) => Object.keys(parameters))),
])

function duration({ began, ended, state }: Schemas['Trial']) {
  const end = state === 'running' ? server.status?.time : ended
  return end ? formatDuration(Math.max(Math.round((end - began) * 10) / 10, 0)) : '–'
}
</script>

<template>
  <div class="scrolls" tabindex="0">
    <table class="listing" :aria-label="$t('tuning.trials')">
      <thead>
        <tr>
          <th>{{ $t('columns.trial') }}</th>
          <th>{{ $t('tuning.state') }}</th>
          <th
            v-for="name in [study.target, ...names, $t('tuning.duration')]"
            :key="name"
            class="number"
          >
            {{ name }}
          </th>
          <th class="remark" />
        </tr>
      </thead>
      <tbody>
        <tr v-for="trial in study.trials.toReversed()" :key="trial.run">
          <th scope="row">
            <button class="link figure" :title="trial.run" @click="details = trial.run">
              #{{ trial.number }}
            </button>
          </th>
          <td>
            <span v-if="trial.run === study.best" class="chip good">{{ $t('verdicts.best') }}</span>
            <span v-else class="chip" :class="TONES[trial.state]">{{
              $t(`states.${trial.state}`)
            }}</span>
          </td>
          <td class="number value">{{ formatValue(trial.value, 5) }}</td>
          <td v-for="name in names" :key="name" class="number">
            {{ cellText(cellOf(trial.parameters, name)) }}
          </td>
          <td class="number muted">{{ duration(trial) }}</td>
          <td class="remark muted">
            <details v-if="trial.output">
              <summary>{{ trial.reason }}</summary>
              <pre>{{ trial.output }}</pre>
            </details>
            <template v-else>{{ trial.reason }}</template>
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.listing tbody :is(th, td) {
  padding-block: 6px;
  vertical-align: baseline;
}
.value {
  font-weight: 600;
}
.listing .remark {
  width: 45%;
  padding-left: 24px;
  white-space: normal;
}
summary {
  cursor: pointer;
}
pre {
  margin-top: 6px;
  color: var(--text);
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>
