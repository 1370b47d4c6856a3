<script setup lang="ts">
/** Names with their times, as bars against the longest. */
import type { Schemas } from '@/api/client'
import { formatCount, formatNanoseconds } from '@/lib/format'
import { colorOf } from '../palette'

defineProps<{ tallies: Schemas['Tally'][] }>()
const emit = defineEmits<{ choose: [tally: Schemas['Tally']] }>()

const MOST_LISTED = 100
</script>

<template>
  <ul>
    <li v-for="tally in tallies.slice(0, MOST_LISTED)" :key="`${tally.kind} ${tally.name}`">
      <button
        class="row"
        :title="
          tally.kind === 'gap'
            ? $t(`reasonHelp.${tally.name}`)
            : `${$t(`sliceKinds.${tally.kind}`)}: ${tally.name}`
        "
        :style="{
          '--color': colorOf(tally.kind, tally.name),
          '--share': `${(100 * tally.total_ns) / tallies[0].total_ns}%`,
        }"
        @click="emit('choose', tally)"
      >
        <span class="grow clipped">
          {{
            tally.kind === 'gap'
              ? $t(`reasons.${tally.name}`)
              : tally.name || $t(`sliceKinds.${tally.kind}`)
          }}
        </span>
        <span class="muted figure">{{ formatCount(tally.count) }}×</span>
        <span class="time figure">{{ formatNanoseconds(tally.total_ns) }}</span>
      </button>
    </li>
    <li v-if="tallies.length > MOST_LISTED" class="muted">
      {{ $t('common.more', [formatCount(tallies.length - MOST_LISTED)]) }}
    </li>
  </ul>
</template>

<style scoped>
button {
  width: 100%;
  height: 27px;
  background: linear-gradient(var(--color) 0 0) no-repeat 0 calc(100% - 1px) / var(--share) 3px;
  text-align: left;
}
button:hover {
  color: var(--accent);
}
.time {
  min-width: 52px;
  text-align: right;
}
</style>
