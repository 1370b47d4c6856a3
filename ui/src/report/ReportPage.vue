<script setup lang="ts">
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import DiagnosticList from '@/components/DiagnosticList.vue'
import AccountBody from '@/features/doctor/AccountBody.vue'
import { headlineOfCoverage } from '@/features/doctor/coverage'
import CoverageNotes from '@/features/doctor/CoverageNotes.vue'
import FindingTally from '@/features/doctor/FindingTally.vue'
import { PALETTES } from '@/lib/colors'
import { marksOn, type Claim } from '@/lib/findings'
import { formatCount, formatTime } from '@/lib/format'
import type { Range } from '@/plot/ranges'
import ReportChart from './ReportChart.vue'
import ReportProfile from './ReportProfile.vue'

/** So that a usual report can be printed whole. */
const PAINTED_AT_ONCE = 40

const { report, isDark } = defineProps<{ report: Schemas['Report']; isDark: boolean }>()

const zoom = ref((report.zoom ?? undefined) as Range | undefined)
const palette = PALETTES[isDark ? 'dark' : 'light']
const runs = new Map(
  report.runs.map(({ name, label, color }, place) => [
    name,
    { label: label || name, color: color || palette[place % palette.length] },
  ]),
)
const told = computed(() => report.accounts.filter((one) => one.stories.length))

/** The chart or the profile in this report that shows a claim. */
function placeOf({ tag, source, run }: Claim): string | undefined {
  const chart = report.charts.findIndex(({ tags }) => tag !== null && tags.includes(tag))
  if (chart >= 0) return `#chart${chart}`
  const profile = report.profiles.findIndex(({ owner }) => owner === run)
  return profile >= 0 && ['profile', 'job'].includes(source) ? `#profile${profile}` : undefined
}
</script>

<template>
  <main class="stack">
    <header>
      <h1>{{ report.title }}</h1>
      <p class="muted">
        {{
          $t('report.made', [
            formatCount(report.accounts.length),
            formatTime(report.made),
            report.version,
          ])
        }}
      </p>
    </header>

    <h2 class="row">{{ $t('findings.title') }}<FindingTally :accounts="told" /></h2>
    <p v-if="!told.length" class="muted">{{ $t(headlineOfCoverage(report.coverage)) }}</p>
    <section v-for="account in told" :key="account.run" class="card" :aria-label="account.run">
      <h3 class="row run">
        <span
          v-if="runs.has(account.run)"
          class="dot"
          :style="{ background: runs.get(account.run)!.color }"
        />
        {{ runs.get(account.run)?.label ?? account.run }}
      </h3>
      <AccountBody v-slot="{ claim }" :account>
        <a v-if="placeOf(claim)" class="link" :href="placeOf(claim)">{{ $t('findings.show') }}</a>
      </AccountBody>
    </section>
    <CoverageNotes :coverage="report.coverage" />

    <template v-if="report.charts.length">
      <h2 class="row">
        {{ $t('tabs.scalar') }}
        <span v-if="report.groups.length" class="chip hint">
          {{ $t(`middles.${report.middle}`) }}, {{ $t(`bands.${report.band}`) }}
        </span>
        <span class="muted hint grow">{{ $t('report.zoomHelp') }}</span>
        <button v-if="zoom" class="link hint" @click="zoom = undefined">
          {{ $t('common.resetZoom') }}
        </button>
      </h2>
      <div class="grid">
        <ReportChart
          v-for="(chart, index) in report.charts"
          :id="`chart${index}`"
          :key="index"
          v-model:zoom="zoom"
          :chart
          :groups="report.groups"
          :palette
          :runs
          :claims="marksOn(told, chart.tags)"
          :begins-log="report.is_log"
          :is-lazy="index >= PAINTED_AT_ONCE"
        />
      </div>
    </template>

    <template v-if="report.runs.length">
      <h2>{{ $t('runs.title') }}</h2>
      <div class="framed table-frame" tabindex="0">
        <table class="listing">
          <thead>
            <tr>
              <th>{{ $t('diff.name') }}</th>
              <th v-for="column in report.columns" :key="column">{{ column }}</th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="{ name, cells } in report.runs" :key="name">
              <td>
                <span class="dot" :style="{ background: runs.get(name)!.color }" />
                {{ runs.get(name)!.label }}
              </td>
              <td v-for="(cell, place) in cells" :key="place" class="figure">{{ cell }}</td>
            </tr>
          </tbody>
        </table>
      </div>
    </template>

    <template v-if="report.profiles.length">
      <h2>{{ $t('tabs.profile') }}</h2>
      <div class="grid">
        <ReportProfile
          v-for="(profile, index) in report.profiles"
          :id="`profile${index}`"
          :key="index"
          :profile
        />
      </div>
    </template>

    <template v-if="report.diagnostics.length">
      <h2>{{ $t('runs.diagnostics') }}</h2>
      <DiagnosticList :diagnostics="report.diagnostics" />
    </template>
  </main>
</template>

<style scoped>
main {
  max-width: 1280px;
  margin: 0 auto;
  padding: 28px 20px 48px;
}
h1 {
  font-size: 22px;
  letter-spacing: -0.01em;
  overflow-wrap: anywhere;
}
h2 {
  margin-top: 18px;
  font-size: 16px;
}
.hint {
  font-size: 12px;
  font-weight: 400;
}
.run {
  padding: 9px 14px;
  border-bottom: 1px solid var(--grid);
  overflow-wrap: anywhere;
}
.grid {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(460px, 100%), 1fr));
  gap: 12px;
}
.grid > :target {
  border-color: var(--accent);
}
.table-frame {
  max-height: 80vh;
  overflow: auto;
}
</style>
