<script setup lang="ts">
/** The call that made the first non-finite value: its line, its tensors, and what grew before. */
import { ArrowRight, OctagonAlert } from '@lucide/vue'
import { computed } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import { formatCount } from '@/lib/format'
import { useDebugSettings } from './settings'
import SourceCard from './SourceCard.vue'
import StepCurves from './StepCurves.vue'
import TensorList from './TensorList.vue'
import { useDumps } from './useDumps'

const { origin } = defineProps<{ origin: Schemas['NonFinite'] }>()
const [router, settings, dumps] = [useRouter(), useDebugSettings(), useDumps()]

const frame = computed(() => ({ name: dumps.name!, step: origin.step, rank: origin.rank }))
const curves = computed(() =>
  origin.growing.map(({ name, steps, peaks }) => ({ name, steps, values: peaks })),
)
const to = (call: string, tensor?: string) =>
  settings.to('inspect', { step: origin.step, rank: origin.rank, call, tensor })
</script>

<template>
  <section class="origin framed" :aria-label="$t('rules.non-finite')">
    <OctagonAlert class="error" />
    <div class="grow">
      <h2>{{ $t('debug.origin', [origin.kind, origin.name]) }}</h2>
      <p class="row facts">
        <span class="chip">{{ $t('common.atStep', [formatCount(origin.step)]) }}</span>
        <span v-if="dumps.ranks.length > 1" class="chip">{{ $t('job.rank', [origin.rank]) }}</span>
        <span class="chip">{{ $t(`phases.${origin.phase}`) }}</span>
        <span class="muted">{{
          $t('debug.passedOn', [formatCount(origin.passed_on)], origin.passed_on)
        }}</span>
        <RouterLink v-if="origin.first_nan" class="link clipped" :to="to(origin.first_nan)">
          {{ $t('debug.firstNan', [origin.first_nan]) }}
        </RouterLink>
      </p>
      <p lang="en">{{ origin.cause }}</p>
      <p lang="en" class="muted">{{ origin.advice }}</p>
    </div>
    <RouterLink class="button" :to="to(origin.name)">
      {{ $t('debugViews.inspect') }}<ArrowRight />
    </RouterLink>
  </section>
  <div class="evidence">
    <SourceCard v-if="origin.line" :frame :line="origin.line" is-fault />
    <div class="stack">
      <section class="card tensors" :aria-label="$t('debug.tensors')">
        <TensorList
          :tensors="origin.tensors"
          @choose="router.push(to(origin.name, $event))"
          @follow="(call, tensor) => router.push(to(call, tensor))"
        />
      </section>
      <StepCurves v-if="curves.length" class="growth" :title="$t('debug.growing')" :curves is-log />
    </div>
  </div>
</template>

<style scoped>
.origin {
  display: flex;
  flex: none;
  align-items: start;
  gap: 10px;
  padding: 14px;
  border-color: var(--danger);
  overflow-wrap: anywhere;
}
.origin > svg.lucide {
  width: 20px;
  height: 22px;
}
h2 {
  font-size: 15px;
}
.facts {
  margin: 4px 0 8px;
}
.evidence {
  display: grid;
  flex: 1 0 340px;
  grid-template: minmax(0, 1fr) / repeat(auto-fit, minmax(460px, 1fr));
  gap: 12px;
  min-height: 0;
}
.evidence > .stack {
  gap: 12px;
  min-width: 0;
}
.tensors {
  flex: 0 1 auto;
}
.growth {
  flex: 1 0 200px;
}
</style>
