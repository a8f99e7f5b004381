package qa

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	_ "image/png" // screenshots
	"math"
	"strings"

	"golang.org/x/image/draw"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/report"
)

const (
	maxRenditionBytes = 32 << 20
	maxPixels         = 64 << 20
	comparedWidth     = 480 // screenshots are scaled to this
	// Below this similarity a page gets a warning, and its screenshots are saved.
	minSimilarity = 0.9
	// The screenshots of this many pages are saved in any case.
	pagesAlwaysSaved = 200
)

// compareText compares the replay's text with the text that was stored at capture.
func (r *run) compareText(page *archive.Page, replay *capture.Replay, result *Result) error {
	if replay.Page.Route != "browser" {
		return nil
	}
	text, err := r.readRendition(page, "text", result)
	if err != nil || text == nil {
		return err
	}
	result.TextLikeness = new(textSimilarity(string(text), replay.Text))
	if *result.TextLikeness < minSimilarity {
		result.warn("Its text differs from that at capture.")
	}
	return nil
}

// compareScreenshots compares the replay's screenshot with the one stored at capture, and saves both if they are of interest.
func (r *run) compareScreenshots(page *archive.Page, replay *capture.Replay, result *Result) error {
	stored, err := r.readRendition(page, "view", result)
	if err != nil {
		return err
	}
	captured, replayed := scaleDown(stored), scaleDown(replay.Screenshot)
	if captured != nil && replayed != nil {
		result.ScreenshotLikeness = new(imageSimilarity(captured, replayed))
		if *result.ScreenshotLikeness < minSimilarity {
			result.warn("It looks different from its screenshot at capture.")
		}
	}
	if result.Gaps == 0 && len(result.Hints) == 0 && r.pagesDone() >= pagesAlwaysSaved {
		return nil
	}
	name := fmt.Sprintf("%.10x", sha256.Sum256([]byte(page.ID)))
	if result.Captured, err = r.saveScreenshot(name+"-captured.jpg", captured); err != nil {
		return err
	}
	result.Replayed, err = r.saveScreenshot(name+"-replayed.jpg", replayed)
	return err
}

// readRendition returns nil if the page has no such record. A damaged one is a warning, and does not end the run.
func (r *run) readRendition(page *archive.Page, name string, result *Result) ([]byte, error) {
	content, err := report.ReadRendition(r.Archive, page, name, maxRenditionBytes)
	if errors.Is(err, report.ErrDamagedRendition) {
		result.warn("It was not fully compared with its capture: " + err.Error())
		return nil, nil
	}
	return content, err
}

// scaleDown returns nil unless encoded is an image of a usable size.
func scaleDown(encoded []byte) *image.RGBA {
	if size, _, err := image.DecodeConfig(bytes.NewReader(encoded)); err != nil || size.Width*size.Height > maxPixels {
		return nil
	}
	full, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil
	}
	height := full.Bounds().Dy() * comparedWidth / full.Bounds().Dx()
	small := image.NewRGBA(image.Rect(0, 0, comparedWidth, min(max(1, height), 4*comparedWidth)))
	draw.BiLinear.Scale(small, small.Bounds(), full, full.Bounds(), draw.Src, nil)
	return small
}

// imageSimilarity returns the fraction of pixels whose colours are near each other.
func imageSimilarity(a, b *image.RGBA) float64 {
	const tolerance = 48 // summed over the channels
	same, length := 0, min(len(a.Pix), len(b.Pix))
	for at := 0; at < length; at += 4 {
		distance := 0
		for i := at; i < at+3; i++ {
			distance += int(max(a.Pix[i], b.Pix[i]) - min(a.Pix[i], b.Pix[i]))
		}
		if distance <= tolerance {
			same++
		}
	}
	return fraction(same, length/4)
}

// textSimilarity returns the fraction of the captured words that the replay has too.
func textSimilarity(captured, replayed string) float64 {
	left := map[string]int{}
	for word := range strings.FieldsSeq(replayed) {
		left[word]++
	}
	found, all := 0, 0
	for word := range strings.FieldsSeq(captured) {
		all++
		if left[word] > 0 {
			left[word]--
			found++
		}
	}
	return fraction(found, all)
}

func fraction(part, total int) float64 {
	if total == 0 {
		return 1
	}
	return math.Floor(1000*float64(part)/float64(total)) / 1000
}

func (r *run) saveScreenshot(name string, screenshot *image.RGBA) (string, error) {
	if screenshot == nil {
		return "", nil
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, screenshot, nil); err != nil {
		return "", err
	}
	return r.results.addScreenshot(name, encoded.Bytes())
}
