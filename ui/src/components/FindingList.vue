<script setup lang="ts">
import { ArrowRight, Lightbulb, TriangleAlert } from '@lucide/vue'
import { RouterLink, useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import { formatNanoseconds } from '@/lib/format'
import { useAddress } from '@/state/address'

defineProps<{ findings: Schemas['Finding'][] }>()
const [router, address] = [useRouter(), useAddress()]

/** A link sets all of its own tab's settings, and leaves the others'. */
function target(link: string) {
  const { path, query } = router.resolve(link)
  return { path, query: { ...address.without(`${path.slice(1)}.`), ...query } }
}
</script>

<template>
  <ul class="framed">
    <li v-for="(finding, index) in findings" :key="index" :class="finding.severity">
      <component :is="finding.severity === 'info' ? Lightbulb : TriangleAlert" class="sign" />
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
