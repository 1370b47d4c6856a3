<script setup lang="ts">
/** The claims of one story, each under the word that ties it to the one before. */
import { formatCount, formatNanoseconds } from '@/lib/format'
import { claimTitle, SIGNS, TONES, type Claim } from '@/lib/findings'

defineProps<{ claims: Claim[] }>()
defineSlots<{ actions?: (props: { claim: Claim }) => unknown }>()
</script>

<template>
  <ol>
    <li v-for="(claim, index) in claims" :key="index" :class="claim.severity">
      <component :is="SIGNS[claim.severity]" class="sign" />
      <div class="grow">
        <h3 class="row">
          <span v-if="claim.relation" class="relation muted">
            {{ $t(`relations.${claim.relation}`) }}
          </span>
          {{ claimTitle(claim) }}
          <span v-if="claim.step !== null" class="chip figure">
            {{ $t('common.atStep', [formatCount(claim.step)]) }}
          </span>
          <span v-if="claim.gain_ns" class="chip" :class="TONES[claim.severity]">
            {{ $t('findings.gain', [formatNanoseconds(claim.gain_ns)]) }}
          </span>
        </h3>
        <p lang="en">{{ claim.message }}</p>
        <p lang="en" class="muted">{{ claim.advice }}</p>
      </div>
      <div class="row actions"><slot name="actions" :claim /></div>
    </li>
  </ol>
</template>

<style scoped>
ol {
  margin: 0;
  padding: 4px 14px;
  list-style: none;
}
li {
  position: relative;
  display: flex;
  align-items: start;
  gap: 10px;
  padding: 7px 0;
  overflow-wrap: anywhere;
}
li:not(:last-child)::before {
  position: absolute;
  top: 28px;
  bottom: -5px;
  left: 7px;
  border-left: 1px solid var(--border);
  content: '';
}
.sign {
  margin-top: 2px;
  color: var(--muted);
}
.warning > .sign {
  color: var(--warning);
}
.error > .sign {
  color: var(--danger);
}
li.error {
  color: inherit;
}
h3.row {
  flex-wrap: wrap;
  gap: 2px 6px;
  margin-bottom: 2px;
}
.relation {
  font-weight: 400;
}
.actions {
  flex: none;
  margin-top: -3px;
}
</style>
