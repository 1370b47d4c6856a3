<script setup lang="ts">
import { Boxes } from '@lucide/vue'
import GroupFields from '@/components/GroupFields.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { useGrouping } from '@/state/grouping'
import { useSelection } from '@/state/selection'
import { BANDS, MIDDLES, useScalarSettings } from './settings'

const grouping = useGrouping()
const selection = useSelection()
const settings = useScalarSettings()

function ungroup() {
  selection.groupBy = []
  selection.groupPattern = ''
}
</script>

<template>
  <PopoverPanel :title="$t('groups.by')">
    <template #trigger>
      <button class="button" :aria-pressed="grouping.isOn">
        <Boxes />{{ $t('groups.group') }}
      </button>
    </template>
    <GroupFields />
    <div class="row">
      <SegmentedControl
        v-model="settings.middle"
        :label="$t('groups.line')"
        :choices="MIDDLES"
        names="middles"
      />
      <span class="grow" />
      <button v-if="grouping.isOn" class="link" @click="ungroup">{{ $t('groups.ungroup') }}</button>
    </div>
    <SegmentedControl
      v-model="settings.band"
      :label="$t('groups.band')"
      :choices="BANDS"
      names="bands"
    />
  </PopoverPanel>
</template>
