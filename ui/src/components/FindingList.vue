<script setup lang="ts">
import { ArrowRight } from '@lucide/vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import { useLinks } from '@/api/useLinks'
import { SIGNS } from '@/lib/findings'
import { formatNanoseconds } from '@/lib/format'

defineProps<{ findings: Schemas['Finding'][] }>()
const target = useLinks()
</script>

<template>
  <ul class="framed">
    <li v-for="(finding, index) in findings" :key="index" :class="finding.severity">
      <component :is="SIGNS[finding.severity]" class="sign" />
      <div class="grow">
        <h3 class="row">
          {{ $t(`rules.${finding.rule}`) }}
          <span
            v-if="finding.gain_ns"
            class="chip"
            :class="finding.severity"
            :title="$t('findings.gainHelp')"
          >
            {{ $t('findings.gain', [formatNanoseconds(finding.gain_ns)]) }}
          </span>
        </h3>
        <p lang="en">{{ finding.message }}</p>
        <p lang="en" class="muted">{{ finding.advice }}</p>
      </div>
      <RouterLink class="link row" :to="target(finding.link)">
        {{ $t('findings.show') }}<ArrowRight />
      </RouterLink>
    </li>
  </ul>
</template>

<style scoped>
li {
  display: flex;
  align-items: start;
  gap: 10px;
  padding: 10px 14px;
  overflow-wrap: anywhere;
}
li + li {
  border-top: 1px solid var(--grid);
}
.sign {
  margin-top: 2px;
  color: var(--muted);
}
li:not(.info) > .sign {
  color: var(--warning);
}
h3 {
  margin-bottom: 2px;
}
a.row {
  flex: none;
  gap: 4px;
}
</style>
