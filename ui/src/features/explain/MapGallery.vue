<script setup lang="ts">
/** A row for each sample and label, and a column for each method. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import ModalDialog from '@/components/ModalDialog.vue'
import { formatCount, formatShare } from '@/lib/format'
import LabelFigure from './LabelFigure.vue'
import MapControls from './MapControls.vue'
import SamplePicture from './SamplePicture.vue'
import { useExplainSettings } from './settings'
import { labelName, type Log } from './useLog'

type Sample = Schemas['Sample']
const props = defineProps<{ log: Log; samples: Sample[] }>()

/** From black over violet and orange to pale yellow, so that lightness alone tells the order. */
const HEAT = {
  feFuncR: '0 0.34 0.74 0.98 0.99',
  feFuncG: '0 0.06 0.22 0.56 1',
  feFuncB: '0.02 0.43 0.33 0.04 0.64',
}
/** Integrated Gradients wants more steps if its sum is further off than this. */
const ACCEPTABLE_ERROR = 0.05

const settings = useExplainSettings()
const methods = computed(() => props.log.methods.filter((one) => !settings.hidden.includes(one)))
const enlarged = computed(() => props.samples.find(({ id }) => id === settings.full))
const rowsOf = ({ predictions, maps }: Sample) =>
  (predictions.length ? predictions : [undefined]).map((prediction) => ({
    prediction,
    cells: methods.value.map((method) => ({
      method,
      map: maps.find((one) => one.method === method && one.label === prediction?.label),
    })),
  }))
const titleOf = (sample: Sample, { method, label }: Schemas['SaliencyMap']) =>
  `${method} · ${labelName(props.log, label)} · ${sample.id}`
</script>

<template>
  <svg class="definitions" aria-hidden="true">
    <filter id="heat" color-interpolation-filters="sRGB" x="0" y="0" width="1" height="1">
      <feComponentTransfer>
        <component
          :is="tag"
          v-for="(stops, tag) in HEAT"
          :key="tag"
          type="table"
          :tableValues="stops"
        />
      </feComponentTransfer>
    </filter>
  </svg>
  <table class="listing" :style="{ '--columns': methods.length + 1 }">
    <thead>
      <tr>
        <th class="tile">{{ $t('explain.sample') }}</th>
        <th class="about">{{ $t('explain.label') }}</th>
        <th v-for="method in methods" :key="method" class="tile clipped" :title="method">
          {{ method }}
        </th>
        <td />
      </tr>
    </thead>
    <tbody v-for="sample in samples" :key="sample.id">
      <tr v-for="({ prediction, cells }, row) in rowsOf(sample)" :key="row">
        <td>
          <button v-if="!row" @click="settings.full = sample.id">
            <SamplePicture :log :image="sample.image" :label="$t('explain.enlarge', [sample.id])" />
            <span class="mark figure" aria-hidden="true">{{ formatCount(sample.id) }}</span>
          </button>
        </td>
        <td><LabelFigure v-if="prediction" :log :prediction /></td>
        <td v-for="{ method, map } in cells" :key="method">
          <button v-if="map" tabindex="-1" @click="settings.full = sample.id">
            <SamplePicture
              :log
              :image="sample.image"
              :map="map.image"
              :label="titleOf(sample, map)"
            />
            <span
              v-if="map.completeness_error !== null"
              class="mark figure"
              :class="{ off: map.completeness_error > ACCEPTABLE_ERROR }"
              :title="$t('explain.completeness')"
            >
              Δ {{ formatShare(map.completeness_error) }}
            </span>
          </button>
        </td>
        <td />
      </tr>
    </tbody>
  </table>
  <ModalDialog
    v-if="enlarged"
    :title="`${$t('explain.sample')} ${enlarged.id}`"
    @close="settings.full = undefined"
  >
    <div class="heading row">
      <h2 class="grow">{{ $t('explain.sample') }} {{ formatCount(enlarged.id) }}</h2>
      <MapControls :log />
      <button class="button" @click="settings.full = undefined">{{ $t('common.close') }}</button>
    </div>
    <div class="large scrolls" tabindex="0">
      <figure>
        <figcaption class="clipped muted">{{ enlarged.image }}</figcaption>
        <SamplePicture :log :image="enlarged.image" :label="$t('explain.sample')" />
      </figure>
      <template v-for="map in enlarged.maps" :key="map.image">
        <figure v-if="methods.includes(map.method)">
          <figcaption class="clipped">
            {{ map.method }} · {{ labelName(log, map.label) }}
          </figcaption>
          <SamplePicture
            :log
            :image="enlarged.image"
            :map="map.image"
            :label="titleOf(enlarged, map)"
          />
        </figure>
      </template>
    </div>
  </ModalDialog>
</template>

<style scoped>
.definitions {
  position: absolute;
  width: 0;
  height: 0;
}
table {
  table-layout: fixed;
  white-space: normal;
}
.tile {
  --side: clamp(116px, (100vw - 220px) / var(--columns), 240px);
  width: var(--side);
}
.tile:first-child {
  width: calc(var(--side) + 11px);
}
.about {
  width: 180px;
}
.listing thead td {
  position: sticky;
  top: 0;
  background: var(--surface);
}
.listing :is(th, td) {
  padding-inline: 5px;
}
.listing :is(th, td):nth-child(-n + 2) {
  padding-left: 16px;
}
.listing tbody td {
  padding-block: 6px;
  vertical-align: top;
}
.listing tbody tr:not(:last-child) td {
  border-bottom: 0;
}
td button {
  position: relative;
  display: block;
  width: 100%;
  cursor: zoom-in;
}
.mark {
  position: absolute;
  bottom: 4px;
  left: 4px;
  padding: 0 5px;
  border-radius: 4px;
  background: rgb(0 0 0 / 70%);
  color: white;
  font-size: 11px;
}
.off {
  color: #ffd166;
}
.heading {
  padding: 10px 16px;
}
.large {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(280px, 1fr));
  align-content: start;
  gap: 12px;
  padding: 0 16px 16px;
}
figure {
  min-width: 0;
  margin: 0;
}
</style>
